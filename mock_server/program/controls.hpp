#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lanyard/mock.hpp"

namespace lanyard::mock {

/// A Server's methods as lines of text.
class Controls {
 public:
  explicit Controls(Server& server) : server_(server) {}

  /// Starts with `ok` or `error:` and ends with a newline. Empty for a blank line.
  std::string answer(std::string_view line);

 private:
  std::string perform(std::string_view name, std::string_view argument);

  Server& server_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace lanyard::mock
