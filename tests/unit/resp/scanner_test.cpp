#include "resp/scanner.hpp"

#include <random>
#include <string>

#include "resp/frame.hpp"
#include "resp/writer.hpp"
#include "support/catch.hpp"

namespace lanyard::resp {
namespace {

using Status = Scanner::Status;
constexpr std::size_t roomy = 1U << 24U;

TEST_CASE("a value is complete exactly at its last byte, however it is cut") {
  const std::string value =
      GENERATE("+OK\r\n", "-ERR no\r\n", ":-42\r\n", "$-1\r\n", "*-1\r\n", "$0\r\n\r\n",
               "$4\r\n\r\n\r\n\r\n", "*0\r\n", "*3\r\n:1\r\n*2\r\n$1\r\na\r\n$-1\r\n+x\r\n");
  Scanner scanner(roomy);
  for (std::size_t size = 0; size < value.size(); ++size) {
    REQUIRE(scanner.scan(std::string_view(value).substr(0, size)).status == Status::incomplete);
  }
  const auto progress = scanner.scan(value + "+next\r\n");
  CHECK(progress.status == Status::complete);
  CHECK(progress.size == value.size());
}

TEST_CASE("what is not RESP is malformed") {
  const std::string bytes = GENERATE("H", "+OK\n", "+\n", ":\r\n", ":1x\r\n", "$-2\r\n", "*-0\r\n",
                                     "$1\r\nabc\r\n", "*1\r\n?\r\n", ":99999999999999999999\r\n");
  CHECK(Scanner(roomy).scan(bytes).status == Status::malformed);
}

TEST_CASE("a value past the limit is refused from its header") {
  CHECK(Scanner(100).scan("$101\r\n").status == Status::too_large);
  CHECK(Scanner(100).scan("*9223372036854775807\r\n").status == Status::too_large);
  CHECK(Scanner(roomy).scan("+" + std::string(20'000, 'x')).status == Status::malformed);
}

TEST_CASE("deep nesting needs no stack") {
  std::string nested;
  for (int depth = 0; depth < 500'000; ++depth) nested += "*1\r\n";
  CHECK(Scanner(roomy).scan(nested + ":1\r\n").status == Status::complete);
}

TEST_CASE("written commands read back as they were") {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::string bytes(random() % 40, '\0');
    for (char& byte : bytes) byte = "\r\n$*a"[random() % 6];
    std::string wire;
    appendArray(wire, 3);
    appendBulk(wire, bytes);
    appendJoined(wire, {bytes, "|", bytes});
    appendNumber(wire, -round);

    REQUIRE(Scanner(roomy).scan(wire).size == wire.size());
    const auto words = Frame(wire).elements();
    REQUIRE(words.size() == 3);
    CHECK(words[0].text() == bytes);
    CHECK(words[1].text() == std::string(bytes).append("|").append(bytes));
    CHECK(words[2].text() == std::to_string(-round));
  }
}

TEST_CASE("a frame of another type reads as empty") {
  CHECK(Frame(":7\r\n").integer() == 7);
  CHECK(Frame(":7\r\n").text().empty());
  CHECK(Frame("+7\r\n").integer() == 0);
  CHECK(Frame("*-1\r\n").elements().empty());
  CHECK(Frame("-MOVED 1 a:2\r\n").errorWord() == "MOVED");
  CHECK(Frame("+MOVED\r\n").errorWord().empty());
}

}  // namespace
}  // namespace lanyard::resp
