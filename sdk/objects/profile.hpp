#pragma once

#include <map>
#include <string>

#include "lanyard/result.hpp"
#include "objects/environment.hpp"

namespace lanyard::objects {

/// One profile of AWS's two files, `config` and then `credentials`.
struct Profile {
  /// A profile that AWS_PROFILE names must exist. The default one need not, nor need the files.
  static Result<Profile> read(const Environment& environment);

  /// Empty if it is not set. Names are in lower case.
  [[nodiscard]] std::string operator[](const std::string& setting) const;

  std::string name;
  std::map<std::string, std::string> settings{};
};

}  // namespace lanyard::objects
