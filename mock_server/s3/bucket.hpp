#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "s3/message.hpp"

namespace lanyard::mock::s3 {

struct Object {
  Object(std::string content, Time now);

  std::shared_ptr<const std::string> bytes;  ///< Shared with the replies that are being sent.
  std::string etag;
  Time modified;
};

/// GetObject, PutObject, DeleteObject and ListObjectsV2, in path style.
struct Bucket {
  Reply serve(Request request, Time now);

  std::string name;
  std::size_t page_size;
  std::map<std::string, Object> objects{};
};

}  // namespace lanyard::mock::s3
