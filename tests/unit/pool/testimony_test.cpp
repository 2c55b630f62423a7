#include "pool/testimony.hpp"

#include "support/catch.hpp"

namespace lanyard::pool {
namespace {

using resp::Frame;

TEST_CASE("only something found is a finding") {
  CHECK(isFinding(Frame("$0\r\n\r\n")));
  CHECK_FALSE(isFinding(Frame("$-1\r\n")));
  CHECK_FALSE(isFinding(Frame("*0\r\n")));
}

TEST_CASE("witnesses agree on the same pairs in any order") {
  const Frame pairs("*4\r\n+a\r\n+1\r\n+b\r\n+2\r\n");
  const Frame reordered("*4\r\n+b\r\n+2\r\n+a\r\n+1\r\n");
  CHECK(agree(Access::witnessed_read, pairs, pairs));
  CHECK_FALSE(agree(Access::witnessed_read, pairs, reordered));
  CHECK(agree(Access::witnessed_read_of_pairs, pairs, reordered));
  CHECK_FALSE(
      agree(Access::witnessed_read_of_pairs, pairs, Frame("*4\r\n+a\r\n+2\r\n+b\r\n+1\r\n")));
}

}  // namespace
}  // namespace lanyard::pool
