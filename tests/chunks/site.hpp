#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "chunks/head.hpp"
#include "chunks/window.hpp"
#include "lanyard/mock_s3.hpp"
#include "support/catch.hpp"
#include "support/clients.hpp"

namespace lanyard::test {

using namespace std::chrono_literals;

/// A mock store and bucket, and a record of what has been revoked.
struct Site {
  static constexpr const char* head_key = "chunks/head";

  Site() {
    // To the start of a window, so that a test's revocations share one chunk.
    const Stamp now = *writer.now();
    store.advanceClock(chunks::windowOf(now).time() + chunks::window_length - now.time());
    issued = *writer.now();
  }

  /// For a client with only chunks.
  [[nodiscard]] Options gateway() const {
    Options options = s3.options();
    options.poll_interval = 20ms;
    options.publish_interval = 20ms;
    return options;
  }

  [[nodiscard]] Options withStore() const {
    Options options = gateway();
    options.nodes = {store.address(0)};
    return options;
  }

  [[nodiscard]] Publisher publisher() const { return *Publisher::connect(withStore()); }

  Stamp revoke(std::size_t count = 1) {
    std::vector<Principal> principals;
    while (principals.size() < count) {
      principals.push_back(Principal::user(uids.emplace_back("u" + std::to_string(uids.size()))));
    }
    return *writer.revoke(principals);
  }

  /// Whether it knows every revocation, and vouches for a user who has none.
  [[nodiscard]] bool isCompleteIn(const Client& client) const {
    const auto answers = [&](const std::string& uid, bool expected) {
      const auto revoked = client.isRevoked(uid, issued);
      return revoked.ok() && *revoked == expected;
    };
    return answers("innocent", false) &&
           std::ranges::all_of(uids, [&](const std::string& uid) { return answers(uid, true); });
  }
  [[nodiscard]] bool isPublished() const { return isCompleteIn(connect(gateway())); }

  [[nodiscard]] std::string chunkKey() const {
    return "chunks/" + chunks::chunkName(chunks::windowOf(issued));
  }
  [[nodiscard]] chunks::Head head() const {
    return *chunks::Head::decode(s3.object(head_key).value());
  }

  mock::Server store;
  mock::S3Server s3;
  Client writer = connect(store.url() + "?feed=false");
  Stamp issued;
  std::vector<std::string> uids;
};

/// What can become of a stored object, other than a newer version.
enum class Harm : std::uint8_t { removed, emptied, cut, flipped };

inline void harm(mock::S3Server& s3, const std::string& key, Harm how) {
  std::string bytes = s3.object(key).value();
  if (how == Harm::removed) return s3.removeObject(key);
  if (how == Harm::emptied) bytes.clear();
  if (how == Harm::cut) bytes.resize(bytes.size() - 16);
  if (how == Harm::flipped) bytes.back() = static_cast<char>(~bytes.back());
  s3.setObject(key, bytes);
}

}  // namespace lanyard::test
