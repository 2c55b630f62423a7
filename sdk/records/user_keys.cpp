#include "records/user_keys.hpp"

#include <algorithm>

namespace lanyard::records {
namespace {

constexpr std::size_t usual_read_bytes = 112;

std::string_view escapeOf(char byte) {
  return byte == '%' ? "%25" : byte == '{' ? "%7B" : byte == '}' ? "%7D" : std::string_view();
}

}  // namespace

UserKeys::UserKeys(std::string_view key_prefix, std::string_view uid)
    : key_prefix_(key_prefix), tag_(uid) {
  if (std::ranges::all_of(uid, [](char byte) { return escapeOf(byte).empty(); })) return;
  for (const char& byte : uid) {
    const auto escape = escapeOf(byte);
    escaped_ += escape.empty() ? std::string_view(&byte, 1) : escape;
  }
  tag_ = escaped_;
}

pool::Request UserKeys::request(pool::Access access, const resp::Script* script) const {
  pool::Request request(access, topology::slotOf(tag_), script);
  request.words.reserve(usual_read_bytes);
  if (access == pool::Access::write_once) {
    request.receipt_prefix.append(key_prefix_).append("{").append(tag_).append("}:w:");
  }
  return request;
}

}  // namespace lanyard::records
