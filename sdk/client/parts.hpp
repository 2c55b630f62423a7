#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "index/index.hpp"
#include "lanyard/client.hpp"
#include "pool/pool.hpp"
#include "records/records.hpp"
#include "revocation/feed.hpp"
#include "revocation/journal.hpp"

namespace lanyard {

struct Client::Parts {
  Parts(const Options& options, const io::TlsContext& tls);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts();

  Result<void> open(Options options);
  void close();

  index::Index index;
  records::Records records;
  revocation::Journal journal;
  pool::Pool pool;
  std::optional<revocation::Feed> feed;
  std::shared_ptr<Membership> membership;
  std::unique_ptr<Membership::Watch> watch;
  std::mutex watch_mutex;
};

}  // namespace lanyard
