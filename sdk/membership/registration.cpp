#include <atomic>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "membership/entry.hpp"
#include "membership/session.hpp"
#include "membership/zookeeper.hpp"

namespace lanyard {
namespace membership {
namespace {

constexpr std::chrono::seconds close_wait{2};

/// The entry's name holds its session's id. So an entry of that name is ours even when the reply
/// to its creation was lost, and it can stand beside a predecessor's until that one expires, with
/// no moment in which the node is unlisted. Watches count each address once.
class ZooKeeperRegistration final : public Registration {
 public:
  ZooKeeperRegistration(const SessionSettings& settings, Address node, bool tls)
      : prefix_(settings.ensemble.path + '/' + node.toString() + '-'),
        node_(std::move(node)),
        tls_(tls),
        log_(settings.log),
        session_(settings, {.reconcile = [this](Handle& handle) { return reconcile(handle); }},
                 close_wait) {}

  void setListed(bool listed) override {
    if (listed_.exchange(listed) != listed) session_.wake();
  }

 private:
  int reconcile(Handle& handle) {
    if (!listed_) return removeAllBut(handle, {});
    const std::string path = prefix_ + std::to_string(handle.sessionId());
    const int code = create(handle, path);
    return code == ZOK ? removeAllBut(handle, path) : code;
  }

  int create(Handle& handle, const std::string& path) {
    // The watch that this leaves also tells us if someone deletes the entry.
    if (const int code = handle.exists(path); code != ZNONODE) return code;
    created_.insert(path);
    const int code = handle.createEphemeral(
        path, writeEntry(path, node_, tls_, std::chrono::system_clock::now()));
    if (code == ZOK) log(log_, LogLevel::info, "registered " + printable(path));
    return code;
  }

  int removeAllBut(Handle& handle, const std::string& kept) {
    for (const auto& path : std::set(created_)) {
      if (path == kept) continue;
      const int code = handle.remove(path);
      if (code != ZOK && code != ZNONODE) return code;
      if (code == ZOK) log(log_, LogLevel::info, "withdrew " + printable(path));
      created_.erase(path);
    }
    return ZOK;
  }

  std::string prefix_;
  Address node_;
  bool tls_;
  LogSink log_;
  std::atomic<bool> listed_ = false;
  std::set<std::string> created_;  // Entries that may exist, from this session or an earlier one.
  Session session_;                // Last, since its thread uses the rest.
};

}  // namespace
}  // namespace membership

Result<std::unique_ptr<Registration>> zooKeeperRegistration(const Options& options,
                                                            const Address& node) {
  const auto settings = membership::SessionSettings::from(options);
  if (!settings.ok()) return settings.error();
  return {std::make_unique<membership::ZooKeeperRegistration>(*settings, node, options.tls)};
}

}  // namespace lanyard
