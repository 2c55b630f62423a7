#pragma once

#include <string>
#include <string_view>

#include "pool/request.hpp"

namespace lanyard::records {

/// The store's keys for one user. They share a hash tag, which is the uid with `%`, `{` and `}`
/// escaped, so they are on one shard and no uid's keys can be mistaken for another's.
class UserKeys {
 public:
  UserKeys(std::string_view key_prefix, std::string_view uid);
  UserKeys(const UserKeys&) = delete;
  UserKeys& operator=(const UserKeys&) = delete;

  [[nodiscard]] pool::Request request(pool::Access access,
                                      const resp::Script* script = nullptr) const;

  void addRecord(pool::Request& request, std::string_view service) const {
    request.addJoined({key_prefix_, "{", tag_, "}:r:", service});
  }
  void addServices(pool::Request& request) const {
    request.addJoined({key_prefix_, "{", tag_, "}:s"});
  }
  /// A key that never exists. With it among a script's keys, a Cluster makes the script wait
  /// while the user's keys are split between two nodes.
  void addMigrationBarrier(pool::Request& request) const {
    request.addJoined({key_prefix_, "{", tag_, "}:none"});
  }

 private:
  std::string_view key_prefix_;
  std::string escaped_;
  std::string_view tag_;
};

}  // namespace lanyard::records
