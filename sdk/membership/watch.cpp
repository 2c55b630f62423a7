#include <set>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "membership/entry.hpp"
#include "membership/session.hpp"
#include "membership/zookeeper.hpp"

namespace lanyard {
namespace membership {
namespace {

constexpr std::chrono::milliseconds close_wait{100};

class ZooKeeperWatch final : public Membership::Watch {
 public:
  ZooKeeperWatch(const SessionSettings& settings, bool tls, Membership::Listener listener)
      : path_(settings.ensemble.path),
        tls_(tls),
        log_(settings.log),
        listener_(std::move(listener)),
        session_(settings,
                 {.reconcile = [this](Handle& handle) { return read(handle); },
                  .interrupted = [this](const Error& error) { listener_(error); }},
                 close_wait) {}

 private:
  int read(Handle& handle) {
    auto listing = handle.children(path_);
    while (listing.code == ZNONODE) {
      const int code = handle.exists(path_);
      if (code == ZNONODE) return readEntries(handle, {});
      if (code != ZOK) return code;
      listing = handle.children(path_);
    }
    return listing.code == ZOK ? readEntries(handle, listing.children) : listing.code;
  }

  int readEntries(Handle& handle, const std::vector<std::string>& names) {
    std::set<Address> nodes;
    std::set<std::string> skipped;
    bool denied = false;
    for (const auto& name : names) {
      const auto reply = handle.get(path_ + '/' + name);
      if (reply.code == ZNONODE) continue;
      if (reply.code != ZOK && reply.code != ZNOAUTH) return reply.code;
      denied |= reply.code == ZNOAUTH;
      const auto entry = reply.code == ZOK ? readEntry(name, reply.data, tls_)
                                           : Error(ErrorCode::authentication, "access is denied");
      if (!entry.ok()) {
        skipped.insert(printable(path_ + '/' + name) + ": " + entry.error().message);
      } else if (const auto& node = *entry) {
        nodes.insert(*node);
      }
    }
    logNewlySkipped(std::move(skipped));
    if (denied && nodes.empty()) return ZNOAUTH;
    listener_(std::vector<Address>(nodes.begin(), nodes.end()));
    return ZOK;
  }

  void logNewlySkipped(std::set<std::string> skipped) {
    for (const auto& entry : skipped) {
      if (!skipped_.contains(entry)) log(log_, LogLevel::warning, "skipped ZooKeeper's " + entry);
    }
    skipped_ = std::move(skipped);
  }

  std::string path_;
  bool tls_;
  LogSink log_;
  Membership::Listener listener_;
  std::set<std::string> skipped_;
  Session session_;  // Last, since its thread uses the rest.
};

class ZooKeeperMembership final : public Membership {
 public:
  ZooKeeperMembership(SessionSettings settings, bool tls)
      : settings_(std::move(settings)), tls_(tls) {}

  std::unique_ptr<Watch> watch(Listener listener) override {
    return std::make_unique<ZooKeeperWatch>(settings_, tls_, std::move(listener));
  }

 private:
  SessionSettings settings_;
  bool tls_;
};

}  // namespace
}  // namespace membership

Result<std::shared_ptr<Membership>> zooKeeperMembership(const Options& options) {
  auto settings = membership::SessionSettings::from(options);
  if (!settings.ok()) return settings.error();
  return {std::make_shared<membership::ZooKeeperMembership>(std::move(*settings), options.tls)};
}

}  // namespace lanyard
