#pragma once

#include <optional>
#include <string>
#include <vector>

#include "s3/message.hpp"

namespace lanyard::mock::s3 {

/// Who may use the bucket.
struct Access {
  /// The refusal that AWS would give a request that is not properly signed.
  [[nodiscard]] std::optional<Reply> check(const Request& request, Time now) const;

  std::string region;
  std::vector<S3Credentials> issued;  ///< All but the last have expired.
};

}  // namespace lanyard::mock::s3
