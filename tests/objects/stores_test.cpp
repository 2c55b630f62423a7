#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <set>

#include "lanyard/mock_s3.hpp"
#include "objects/stand_in.hpp"
#include "support/servers.hpp"

// What every ObjectStore promises, and then what only the folder does.

namespace lanyard::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using objects::ObjectStore;
using Status = objects::Fetched::Status;
using Names = std::vector<std::string>;

constexpr std::size_t any_size = std::size_t{1} << 30U;

Names kinds() {
  if (LANYARD_WITH_S3 == 0) return {"folder"};
  if (haveMinio()) return {"folder", "mock", "MinIO"};
  return {"folder", "mock"};
}

stack::MinioServer& minio() {
  static stack::MinioServer server;
  return server;
}

/// An empty place for objects, under a prefix that needs escaping.
class Place {
 public:
  explicit Place(const std::string& kind) {
    static int count = 0;
    const std::string prefix = "a%20b=c+d/%C3%A9:" + std::to_string(++count);
    if (kind == "folder") options.chunks = "file://" + folder.file(prefix);
    if (kind == "mock") options = mock_.emplace(mock::S3Config{.page_size = 3}).options(prefix);
    if (kind == "MinIO") options = minio().options(prefix);
    options.timeout = stack::patience;
  }

  [[nodiscard]] std::unique_ptr<ObjectStore> open(const std::string& below = "") const {
    Options changed = options;
    changed.chunks += below;
    return *objects::openObjectStore(changed);
  }
  [[nodiscard]] std::string path() const { return parseChunksUrl(options.chunks)->path; }

  stack::TempFolder folder;
  Options options;

 private:
  std::optional<mock::S3Server> mock_;
};

std::string create(ObjectStore& store, const std::string& name, const std::string& bytes) {
  return store.put(name, bytes, "")->value();
}

/// Reads, appends and writes until it wins.
void append(ObjectStore& store, const std::string& more) {
  for (;;) {
    const auto read = *store.get("log", "", any_size);
    if (*store.put("log", read.bytes + more, read.version)) return;
  }
}

TEST_CASE("an object is written only on its condition, and read only when it has changed") {
  const std::string kind = GENERATE(from_range(kinds()));
  CAPTURE(kind);
  const Place place(kind);
  const auto store = place.open();

  const std::string first = create(*store, "head", "one\0two"s);
  CHECK_FALSE(*store->put("head", "other", ""));
  const auto read = *store->get("head", "", any_size);
  CHECK(read.status == Status::found);
  CHECK(read.bytes == "one\0two"s);
  CHECK(read.version == first);
  CHECK(read.age.value() < 30s);
  const auto again = *store->get("head", first, any_size);
  CHECK(again.status == Status::unchanged);
  CHECK(again.bytes.empty());
  CHECK(again.age.has_value());

  const std::string second = store->put("head", "", first)->value();
  CHECK(second != first);
  CHECK_FALSE(*store->put("head", "late", first));
  const auto empty = *store->get("head", first, any_size);
  CHECK(empty.status == Status::found);
  CHECK(empty.bytes.empty());
  CHECK(empty.version == second);

  CHECK(store->remove("head").ok());
  CHECK(store->remove("head").ok());
  CHECK(store->get("head", second, any_size)->status == Status::missing);
  // MinIO's releases before September 2025 create the object.
  if (kind != "MinIO") CHECK_FALSE(*store->put("head", "late", second));
}

TEST_CASE("a large object is read in one piece, or not at all if it is over the limit") {
  const std::string kind = GENERATE(from_range(kinds()));
  CAPTURE(kind);
  const Place place(kind);
  const auto store = place.open();
  std::string bytes;
  bytes.resize(16'000'001, 'x');
  for (std::size_t at = 0; at < bytes.size(); at += 4099) bytes[at] = static_cast<char>(at);
  const std::string version = create(*store, "chunk", bytes);
  CHECK_FALSE(*store->put("chunk", bytes, ""));

  const auto read = *store->get("chunk", "", bytes.size());
  CHECK((read.bytes == bytes));
  CHECK(read.bytes.capacity() < bytes.size() + 64);  // Growing would have overshot.

  const auto refused = *store->get("chunk", "", bytes.size() - 1);
  CHECK(refused.status == Status::found);
  CHECK(refused.oversized);
  CHECK(refused.bytes.empty());
  CHECK(refused.version == version);
  CHECK(store->put("chunk", "mended", refused.version)->has_value());
}

TEST_CASE("a listing is sorted, and holds nothing of a neighbouring or deeper place") {
  const std::string kind = GENERATE(from_range(kinds()));
  CAPTURE(kind);
  const Place place(kind);
  const auto store = place.open();
  const Names names{"0", "1 +%41", "a&b<c>\"'", "a-1", "a=1", "head", "z?#", "\xC3\xA9"};
  for (const auto& name : Names(names.rbegin(), names.rend())) create(*store, name, name);
  create(*place.open("/deeper"), "x", "");
  create(*place.open("-next"), "y", "");
  CHECK(*store->list() == names);
  for (const auto& name : names) CHECK(store->get(name, "", any_size)->bytes == name);

  for (const char* name : {"", "..", ".lock", "deeper/x"}) {
    checkFailure(store->get(name, "", any_size), ErrorCode::invalid_argument, "cannot name");
    checkFailure(store->put(name, "", ""), ErrorCode::invalid_argument, "cannot name");
    checkFailure(store->remove(name), ErrorCode::invalid_argument, "cannot name");
  }
  store->close();
  checkFailure(store->get("head", "", any_size), ErrorCode::closed, "closed");
  checkFailure(store->put("new", "", ""), ErrorCode::closed, "closed");
  checkFailure(store->remove("head"), ErrorCode::closed, "closed");
  checkFailure(store->list(), ErrorCode::closed, "closed");
}

TEST_CASE("racing writers lose nothing", "[L6]") {
  const std::string kind = GENERATE(from_range(kinds()));
  CAPTURE(kind);
  const Place place(kind);
  const std::array stores{place.open(), place.open()};
  create(*stores[0], "first", "");
  constexpr std::size_t writers = 8;
  constexpr std::size_t rounds = 15;
  std::vector<std::future<void>> running;
  for (std::size_t writer = 0; writer < writers; ++writer) {
    running.push_back(std::async(std::launch::async, [&, writer] {
      for (std::size_t round = 0; round < rounds; ++round) {
        append(*stores.at(writer % 2), {static_cast<char>(writer * rounds + round)});
      }
    }));
  }
  for (auto& writer : running) writer.get();
  const std::string log = stores[0]->get("log", "", any_size)->bytes;
  CHECK(std::set(log.begin(), log.end()).size() == writers * rounds);
}

TEST_CASE("a missing folder is an error until the first put creates it") {
  const Place place("folder");
  const auto store = place.open();
  checkFailure(store->get("head", "", any_size), ErrorCode::unavailable, "option chunks");
  checkFailure(store->list(), ErrorCode::unavailable, "No such file");
  CHECK(store->remove("head").ok());
  create(*store, "head", "");
  const auto deeper = place.open("/a/b");
  CHECK(deeper->createPlace().ok());
  CHECK(deeper->list()->empty());
  CHECK(store->get("other", "", any_size)->status == Status::missing);

  REQUIRE(::mkfifo((place.path() + "pipe").c_str(), 0600) == 0);
  checkFailure(store->get("pipe", "", any_size), ErrorCode::unavailable, "not a regular file");
  checkFailure(place.open("/head")->put("x", "", ""), ErrorCode::unavailable, "Not a directory");
}

TEST_CASE("a file's version follows its bytes, and a huge file is not read") {
  const Place place("folder");
  const auto store = place.open();
  const std::string path = place.path() + "head";
  const std::string version = create(*store, "head", "one");
  const auto written = std::filesystem::last_write_time(path);
  place.folder.write(path, "two");
  std::filesystem::last_write_time(path, written);
  CHECK(store->get("head", version, any_size)->bytes == "two");

  std::filesystem::resize_file(path, std::uintmax_t{1} << 40U);
  std::filesystem::last_write_time(path, written - 1h);
  const auto huge = *store->get("head", "", any_size);
  CHECK(huge.oversized);
  CHECK(huge.age.value() > 59min);
  CHECK(store->put("head", "mended", huge.version)->has_value());
}

TEST_CASE("a writer that is frozen or killed in mid-write spoils nothing in the folder") {
  Place place("folder");
  const auto store = place.open();
  place.options.timeout = 50ms;
  const auto impatient = place.open();
  const std::string block(1'000'000, 'x');
  create(*store, "log", block);
  const auto drafts = [&] {
    return std::ranges::count_if(std::filesystem::directory_iterator(place.path()), [](auto& file) {
      return file.path().filename().string().starts_with(".draft");
    });
  };

  const pid_t parent = ::getpid();
  const pid_t writer = ::fork();
  REQUIRE(writer >= 0);
  if (writer == 0) {
    while (::getppid() == parent) {
      static_cast<void>(store->put("log", block, store->get("log", "", any_size)->version));
    }
    ::_exit(0);
  }
  const bool caught = eventually([&] {
    ::kill(writer, SIGSTOP);
    ::waitpid(writer, nullptr, WUNTRACED);
    return drafts() > 0 || ::kill(writer, SIGCONT) != 0;
  });
  const auto blocked = impatient->put("other", "", "");
  const auto read = store->get("log", "", any_size);
  ::kill(writer, SIGKILL);
  ::waitpid(writer, nullptr, 0);

  REQUIRE(caught);
  checkFailure(blocked, ErrorCode::timeout, "another writer");
  CHECK((read->bytes == block));
  CHECK(*store->list() == Names{"log"});
  append(*store, "more");
  CHECK(drafts() == 0);
}

}  // namespace
}  // namespace lanyard::test
