#pragma once

#include <hiredis/hiredis.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lanyard/client.hpp"

namespace lanyard::bench {

struct Session {
  std::string uid;
  std::string plain_key;  ///< Where the peers keep it, as a plain string.
  std::string value;
};

// Blocking access to the sessions. Each call throws unless the answer is right; `set` gives a TTL.

class LanyardStore {
 public:
  explicit LanyardStore(const Client& client) : client_(client) {}

  static Key keyOf(const Session& session) { return {session.uid, "blog", "state"}; }

  void get(const Session& session);
  void set(const Session& session);

 private:
  const Client& client_;
};

/// One connection, for one thread.
class HiredisStore {
 public:
  explicit HiredisStore(const Address& address);

  void get(const Session& session);
  void set(const Session& session);

 protected:
  void sendSet(const Session& session);
  [[nodiscard]] redisContext& connection() const { return *connection_; }

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> connection_;
};

/// Has a replica confirm each write, with a WAIT in the same round trip.
class ConfirmingHiredisStore : public HiredisStore {
 public:
  using HiredisStore::HiredisStore;

  void set(const Session& session);
};

/// Stores 20,000 users' values of 200 bytes, both through Lanyard and as plain strings.
std::vector<Session> storeSessions(std::uint64_t seed, const Client& client,
                                   const Address& primary);

}  // namespace lanyard::bench
