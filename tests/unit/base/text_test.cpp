#include "base/text.hpp"

#include "lanyard/address.hpp"
#include "support/catch.hpp"

namespace lanyard {
namespace {

using namespace std::string_literals;

TEST_CASE("printable escapes and shortens") {
  CHECK(printable("a ~\r\n\0\x7f\xff"s) == "a ~\\x0d\\x0a\\x00\\x7f\\xff");
  CHECK(printable("abc", 3) == "abc");
  CHECK(printable("abcd", 3) == "abc...");
}

TEST_CASE("an Address is read as people type it") {
  CHECK(*Address::parse(" Store.Test:7000\r\n") == Address{"store.test", 7000});
  CHECK(*Address::parse("[::1]", 6379) == Address{"::1", 6379});
  CHECK(Address::parse("[::1]:65535")->toString() == "[::1]:65535");
  for (const char* text : {"", "a", ":1", "a:", "a:0", "a:65536", "a:-1", "::1:7000", "[::1:7000",
                           "[::1]7000", "a b:1", "a/b:1"}) {
    CAPTURE(text);
    CHECK(Address::parse(text).error().code == ErrorCode::invalid_option);
  }
}

}  // namespace
}  // namespace lanyard
