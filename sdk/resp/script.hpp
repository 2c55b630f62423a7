#pragma once

#include <string_view>

namespace lanyard::resp {

/// A server script. The build makes these from the .lua files.
struct Script {
  std::string_view text;
  std::string_view sha1;
};

}  // namespace lanyard::resp
