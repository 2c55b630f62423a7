#include "membership/entry.hpp"

#include "support/catch.hpp"

namespace lanyard::membership {
namespace {

std::string read(std::string_view name, std::string_view data, bool tls = false) {
  const auto entry = readEntry(name, data, tls);
  if (!entry.ok()) return "bad";
  const auto& node = *entry;
  return node ? node->toString() : "disabled";
}

TEST_CASE("an entry is Curator's JSON, or is named host:port") {
  const auto* both = R"({"address":"Db","port":1,"sslPort":2,"payload":{"@class":"x.Y"}})";
  CHECK(read("id", both) == "db:1");
  CHECK(read("id", both, true) == "db:2");
  CHECK(read("other:9", both) == "db:1");
  CHECK(read("id", R"({"address":"::1","port":1,"enabled":true})") == "[::1]:1");
  CHECK(read("id", R"({"address":"db","port":1,"enabled":false})") == "disabled");
  CHECK(read("db:1", R"({"enabled":false})") == "disabled");
  for (const char* data : {"", "up", "[1]", R"({"rack":4})"}) CHECK(read("db:1", data) == "db:1");
}

TEST_CASE("an entry without a usable address is bad") {
  for (const char* data : {"", "{", R"({"address":null,"port":1})", R"({"address":"db"})",
                           R"({"address":"db","port":null,"sslPort":2})",
                           R"({"address":"db","port":70000})", R"({"address":"db","port":1.5})",
                           R"({"address":"d b","port":1})", R"({"address":"db","port":[1]})"}) {
    CAPTURE(data);
    CHECK(read("id", data) == "bad");
  }
  CHECK(read("id", R"({"address":"db","port":1})", true) == "bad");
  CHECK(read("id", std::string(500'000, '[') + std::string(500'000, ']')) == "bad");
}

TEST_CASE("a written entry has Curator's fields") {
  const std::chrono::system_clock::time_point time(std::chrono::seconds(5));
  CHECK(writeEntry("/base/store/one", {"db", 1}, false, time) ==
        R"({"address":"db","id":"one","name":"store","payload":null,"port":1,)"
        R"("registrationTimeUTC":5000,"serviceType":"DYNAMIC","sslPort":null,"uriSpec":null})");
  CHECK(read("one", writeEntry("/store/one", {"::1", 2}, true, time), true) == "[::1]:2");
}

}  // namespace
}  // namespace lanyard::membership
