#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mysql/connector.hpp"

namespace lanyard::mysql {

/// The server's time in microseconds since the Unix epoch, whatever its time zone.
inline const std::string server_time = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";

/// The least max_allowed_packet that every statement of a Script fits.
inline constexpr std::size_t least_packet_bytes = std::size_t{256} << 10U;

/// Any bytes as a hexadecimal literal, which no character set or SQL mode reads otherwise.
std::string literal(std::string_view bytes);

/// The one row of a result, if it has one row of so many columns.
const Row* onlyRow(const Rows& rows, std::size_t columns);

/// Statements, gathered into as few packets as the server's limit allows.
class Script {
 public:
  explicit Script(std::size_t packet_bytes) : packet_bytes_(packet_bytes) {}

  void add(std::string_view statement);

  /// Adds `before`, the items with commas between them, and `after`, as often as it takes to keep
  /// each statement small. `write` turns an item into SQL. Returns the number of statements.
  template <typename Items, typename Write>
  std::size_t addList(const std::string& before, const Items& items, Write write,
                      std::string_view after) {
    std::size_t statements = 0;
    for (auto item = items.begin(); item != items.end(); ++statements) {
      std::string statement = before + write(*item++);
      for (std::size_t count = 1;
           item != items.end() && count < list_items && statement.size() < list_bytes; ++count) {
        statement.append(",").append(write(*item++));
      }
      add(statement.append(after));
    }
    return statements;
  }

  [[nodiscard]] std::vector<std::string> packets() && { return std::move(packets_); }

 private:
  // MariaDB turns an IN list of 1,000 into a join.
  static constexpr std::size_t list_items = 900;
  static constexpr std::size_t list_bytes = least_packet_bytes / 2;

  std::size_t packet_bytes_;
  std::vector<std::string> packets_;
};

}  // namespace lanyard::mysql
