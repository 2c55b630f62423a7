#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "lanyard/mock_s3.hpp"
#include "mock/wire.hpp"
#include "objects/object_store.hpp"

namespace lanyard::test {
namespace {

using stack::Process;
using stack::Shell;

/// The URL, then the answers.
std::vector<std::string> awaitLines(Process& process, std::ptrdiff_t count) {
  process.waitUntilReady([&] { return std::ranges::count(process.output(), '\n') >= count; });
  const std::string output = process.output();
  const auto lines = split(trim(output), '\n');
  return {lines.begin(), lines.end()};
}

TEST_CASE("lanyard-mock obeys its input, outlasts it, and stops on a signal") {
  Process process(
      {LANYARD_MOCK_PROGRAM, "--nodes", "2", "--password", "secret"},
      {.input = "\xEF\xBB\xBFkill 0\r\n\r\n  Kill\t1 \nrevive 1\nadvance 13h\nadvance -1h\n"
                "inject error-reply node=1 command=get text=LOADING not yet\n"
                "pending-faults\nadd-node"});
  const auto lines = awaitLines(process, 9);
  CHECK(std::count(lines.begin() + 1, lines.begin() + 7, "ok") == 6);
  CHECK(lines[7] == "ok 1");
  CHECK(lines[8].starts_with("ok 2 127.0.0.1:"));

  const auto nodes = Options::fromUrl(lines[0])->nodes;
  REQUIRE(nodes.size() == 2);
  CHECK(refusesConnections(nodes[0]));
  Shell shell(nodes[1]);
  CHECK(shell.call({"PING"}).frame().errorWord() == "NOAUTH");
  shell.require({"AUTH", "secret"});
  CHECK(shell.call({"GET", "key"}).text() == "LOADING not yet");
  const auto ahead = shell.call(
      {"EVAL", "return redis.call('TIME')[1] - ARGV[1]", "0", std::to_string(std::time(nullptr))});
  CHECK(ahead.integer() / 3600 == 12);

  process.signal(GENERATE(SIGINT, SIGTERM));
  CHECK(process.wait() == 0);
  CHECK(process.errors().empty());
}

TEST_CASE("lanyard-mock names what is wrong with a line, and goes on") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"kil 1", "kill"},
      {"kill 5", "no node 5"},
      {"kill", "a number"},
      {"s3 keys", "--s3"},
      {"advance 13", "a duration"},
      {"restore", "no snapshot"},
      {"snapshot now", "nothing more"},
      {"inject hold nodes=1", "\"nodes\""},
      {"inject delay_reply", "delay"},
      {std::string(100'000, 'x'), "too long"}};
  std::string input;
  for (const auto& [line, problem] : rows) input += line + '\n';
  Process process({LANYARD_MOCK_PROGRAM}, {.input = input + "key_count\n"});
  const auto lines = awaitLines(process, std::ssize(rows) + 2);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    CAPTURE(lines[row + 1]);
    CHECK(lines[row + 1].starts_with("error: "));
    CHECK(contains(lines[row + 1], rows[row].second));
  }
  CHECK(lines.back() == "ok 0");
}

#if LANYARD_WITH_S3
TEST_CASE("lanyard-mock runs an S3 endpoint") {
  Process process({LANYARD_MOCK_PROGRAM, "--s3"},
                  {.input = "s3 inject reply method=get containing=head status=403\n"
                            "s3 inject reply status=ok\ns3 clear head\nS3 pending-faults\n"});
  const auto lines = awaitLines(process, 6);
  CHECK(lines[2] == "ok");
  CHECK(contains(lines[3], "status must be"));
  CHECK(contains(lines[4], "nothing more"));
  CHECK(lines[5] == "ok 1");

  Options options = *Options::fromUrl(lines[1]);
  REQUIRE(options.s3_endpoint.starts_with("http://127.0.0.1:"));
  options.s3_credentials = []() -> Result<S3Credentials> { return mock::S3Config().credentials; };
  const auto store = *objects::openObjectStore(options);
  CHECK(store->put("head", "one", "")->has_value());
  CHECK(store->get("head", "", 3).error().code == ErrorCode::authentication);
  CHECK(store->get("head", "", 3)->bytes == "one");
  CHECK(process.stop() == 0);
}
#endif

TEST_CASE("lanyard-mock takes the port it is given, or says why not") {
  const stack::Port port;
  const std::string number = std::to_string(port.number());
  Process first({LANYARD_MOCK_PROGRAM, "--port", number});
  CHECK(awaitLines(first, 1)[0] == "redis://127.0.0.1:" + number);

  const auto second = stack::run({LANYARD_MOCK_PROGRAM, "--port", number});
  CHECK(second.exit_code == 3);
  CHECK(contains(second.errors, number));
  CHECK(stack::run({LANYARD_MOCK_PROGRAM, "--nodes", "0"}).exit_code == 2);
  CHECK(stack::run({LANYARD_MOCK_PROGRAM, "--port", "70000"}).exit_code == 2);
}

}  // namespace
}  // namespace lanyard::test
