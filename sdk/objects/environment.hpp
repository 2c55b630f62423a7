#pragma once

#include <map>
#include <string>
#include <vector>

#include "lanyard/options.hpp"

namespace lanyard::objects {

/// A copy of the variables that bear on AWS, since reading them later could race with `setenv`.
struct Environment {
  static Environment ofProcess();

  /// Trimmed. Empty if it is not set.
  [[nodiscard]] std::string operator[](const std::string& name) const;

  std::map<std::string, std::string> variables{};
};

/// `NAME=value` for each variable that leads a process to that server, whatever else it inherits.
std::vector<std::string> variablesFor(const std::string& endpoint, const std::string& region,
                                      const S3Credentials& credentials);

}  // namespace lanyard::objects
