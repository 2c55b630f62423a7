#pragma once

#include <map>
#include <string>
#include <string_view>

#include "options/option.hpp"

namespace lanyard::options {

/// The options that one URL or one JSON object gives, which must not contradict each other.
class Settings {
 public:
  explicit Settings(Options& options) : options_(options) {}

  Result<void> set(std::string_view name, std::string_view value);

 private:
  Options& options_;
  std::map<std::string_view, std::string> given_;
};

}  // namespace lanyard::options
