#pragma once

#include <string>

#include "lanyard/options.hpp"

namespace lanyard {

/// How every key in the store starts. It carries the version of the stored formats.
inline std::string keyPrefix(const Options& options) {
  return options.key_namespace + ":v1:";
}

}  // namespace lanyard
