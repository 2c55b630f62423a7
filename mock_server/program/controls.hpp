#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lanyard/mock.hpp"
#include "lanyard/mock_s3.hpp"

namespace lanyard::mock {

/// The servers' methods as lines of text.
class Controls {
 public:
  /// `s3` may be null.
  Controls(Server& server, S3Server* s3) : server_(server), s3_(s3) {}

  /// Starts with `ok` or `error:` and ends with a newline. Empty for a blank line.
  std::string answer(std::string_view line);

 private:
  std::string perform(std::string_view name, std::string_view argument);

  Server& server_;
  S3Server* s3_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace lanyard::mock
