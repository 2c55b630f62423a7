#pragma once

#include <string>
#include <string_view>

#include "lanyard/result.hpp"

namespace lanyard {

/// The `chunks` option, with its percent-escapes decoded.
struct ChunksUrl {
  std::string bucket;  ///< Empty for a folder.
  /// A key prefix, or the folder's absolute path. It ends with a slash unless it is empty.
  std::string path;
};

/// Reads `s3://bucket[/prefix]` or `file:///folder`. The error quotes nothing of the text.
Result<ChunksUrl> parseChunksUrl(std::string_view url);

}  // namespace lanyard
