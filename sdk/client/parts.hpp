#pragma once

#include <optional>

#include "client/backends.hpp"
#include "index/index.hpp"
#include "lanyard/client.hpp"
#include "records/records.hpp"
#include "revocation/feed.hpp"

namespace lanyard {

struct Client::Parts {
  Parts(const Options& options, const io::TlsContext& tls);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts();

  Result<void> open(const Options& options);
  void close();

  /// Made by `open`, which may have to read its key from the chunks.
  std::optional<index::Index> index;
  records::Records records;
  Backends backends;
  std::optional<revocation::Feed> feed;
};

}  // namespace lanyard
