#include "mysql/sql.hpp"

#include <mysql.h>

namespace lanyard::mysql {

std::string literal(std::string_view bytes) {
  std::string text(2 * bytes.size() + 3, 'X');
  mysql_hex_string(&text[2], bytes.data(), bytes.size());
  text[1] = text.back() = '\'';
  return text;
}

const Row* onlyRow(const Rows& rows, std::size_t columns) {
  return rows.size() == 1 && rows.front().size() == columns ? &rows.front() : nullptr;
}

void Script::add(std::string_view statement) {
  constexpr std::size_t framing_bytes = 64;
  if (packets_.empty() ||
      packets_.back().size() + statement.size() + framing_bytes > packet_bytes_) {
    packets_.emplace_back(statement);
  } else {
    packets_.back().append(";").append(statement);
  }
}

}  // namespace lanyard::mysql
