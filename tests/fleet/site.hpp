#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/uids.hpp"
#include "lanyard/client.hpp"
#include "stack/mariadb_server.hpp"
#include "stack/minio_server.hpp"

namespace lanyard::fleet {

/// The users numbered from `first`.
inline std::vector<Principal> usersFrom(std::uint64_t seed, std::size_t first, std::size_t count) {
  std::vector<Principal> users;
  users.reserve(count);
  for (std::size_t number = first; number < first + count; ++number) {
    users.push_back(Principal::user(bench::uidOf(seed, number)));
  }
  return users;
}

/// Whether the client says so of every one of those users' tokens. Throws if it cannot tell.
inline bool allRevoked(const Client& client, std::uint64_t seed, std::size_t first,
                       std::size_t count, Stamp issued_at) {
  for (std::size_t number = first; number < first + count; ++number) {
    if (!*client.isRevoked(bench::uidOf(seed, number), issued_at)) return false;
  }
  return true;
}

/// A place for chunks on a real MinIO.
struct Bucket {
  [[nodiscard]] std::string url() const { return minio.options().chunks; }
  /// As a request names the object.
  static std::string pathOf(const std::string& name) {
    return '/' + stack::MinioServer::bucket() + "/chunks/" + name;
  }

  [[nodiscard]] Options addTo(Options options) const {
    const Options own = minio.options();
    options.chunks = own.chunks;
    options.s3_endpoint = own.s3_endpoint;
    options.s3_region = own.s3_region;
    options.s3_credentials = own.s3_credentials;
    return options;
  }

  stack::MinioServer minio;
};

/// A journal on a real MariaDB, and its chunks.
struct Site {
  [[nodiscard]] Options journalOnly() const { return *Options::fromUrl(database.url()); }
  [[nodiscard]] Options chunksOnly() const { return bucket.addTo({}); }
  [[nodiscard]] Options both() const { return bucket.addTo(journalOnly()); }

  /// A client that only revokes.
  [[nodiscard]] Client writer() const {
    Options options = journalOnly();
    options.feed = false;
    return *Client::connect(options);
  }

  /// The sum of MariaDB's status counters whose names are like the pattern.
  [[nodiscard]] std::uint64_t counter(const std::string& pattern) const {
    std::uint64_t sum = 0;
    for (const auto& row : database.query("SHOW GLOBAL STATUS LIKE '" + pattern + "'")) {
      sum += std::stoull(row.at(1));
    }
    return sum;
  }

  stack::MariaDbServer database;
  Bucket bucket;
};

}  // namespace lanyard::fleet
