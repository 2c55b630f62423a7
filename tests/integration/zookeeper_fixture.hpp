#pragma once

#include <zookeeper/zookeeper.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "membership/zookeeper.hpp"
#include "options/ensemble.hpp"
#include "support/catch.hpp"
#include "support/servers.hpp"

namespace lanyard::test {

/// ZooKeeper's tree as another program sees it, straight through the C client. Failures are thrown.
class Tree {
 public:
  explicit Tree(const stack::ZooKeeperServer& server, const std::string& credentials = {})
      : handle_(zookeeper_init2(server.address().toString().c_str(), nullptr, 30'000, nullptr,
                                nullptr, ZOO_NO_LOG_CLIENTENV, [](const char*) {}),
                zookeeper_close) {
    if (!eventually([&] { return zoo_exists(handle_.get(), "/", 0, nullptr) == ZOK; })) {
      require(ZCONNECTIONLOSS);
    }
    if (credentials.empty()) return;
    require(zoo_add_auth(handle_.get(), "digest", credentials.data(),
                         static_cast<int>(credentials.size()), nullptr, nullptr));
  }

  /// Creates the node and its parents, or sets its data.
  void put(const std::string& path, const std::string& data = {}) const {
    const int size = static_cast<int>(data.size());
    const int code = zoo_create(handle_.get(), path.c_str(), data.data(), size,
                                &ZOO_OPEN_ACL_UNSAFE, ZOO_PERSISTENT, nullptr, 0);
    if (code == ZNONODE) {
      put(path.substr(0, path.rfind('/')));
      put(path, data);
      return;
    }
    require(code == ZNODEEXISTS ? zoo_set(handle_.get(), path.c_str(), data.data(), size, -1)
                                : code);
  }

  void remove(const std::string& path) const {
    require(zoo_delete(handle_.get(), path.c_str(), -1));
  }

  /// Lets only these credentials read the node.
  void hide(const std::string& path) const {
    require(zoo_set_acl(handle_.get(), path.c_str(), -1, &ZOO_CREATOR_ALL_ACL));
  }

  /// Sorted, and empty for a missing node.
  [[nodiscard]] std::vector<std::string> children(const std::string& path) const {
    String_vector listed{};
    const int code = zoo_get_children(handle_.get(), path.c_str(), 0, &listed);
    if (code == ZNONODE) return {};
    require(code);
    std::vector<std::string> names(listed.data, listed.data + listed.count);
    deallocate_String_vector(&listed);
    std::ranges::sort(names);
    return names;
  }

 private:
  static void require(int code) {
    if (code != ZOK) throw std::runtime_error(zerror(code));
  }

  std::unique_ptr<zhandle_t, int (*)(zhandle_t*)> handle_;
};

/// A watch whose reports are kept as text: `host:port,host:port`, or `code: message`.
class Observer {
 public:
  explicit Observer(Options options) {
    options.log = [this](LogLevel, std::string_view line) { keep(log_, std::string(line)); };
    watch_ = (*zooKeeperMembership(options))->watch([this](const auto& nodes) {
      keep(reports_,
           nodes.ok() ? options::formatAddresses(*nodes) : BadResultAccess(nodes.error()).what());
    });
  }

  /// Requires that this becomes the latest report.
  void expect(const std::string& report) const {
    std::string latest = "no report";
    const bool arrived = eventually([&] {
      const std::lock_guard lock(mutex_);
      if (!reports_.empty()) latest = reports_.back();
      return latest == report;
    });
    CAPTURE(report, latest);
    REQUIRE(arrived);
  }

  [[nodiscard]] bool saw(const std::string& report) const {
    const std::lock_guard lock(mutex_);
    return std::ranges::count(reports_, report) > 0;
  }

  /// How many lines of the log hold the text.
  [[nodiscard]] auto logged(std::string_view text) const {
    const std::lock_guard lock(mutex_);
    return std::ranges::count_if(log_, [&](const auto& line) { return contains(line, text); });
  }

 private:
  void keep(std::vector<std::string>& list, std::string line) {
    const std::lock_guard lock(mutex_);
    list.push_back(std::move(line));
  }

  mutable std::mutex mutex_;  // Guards the two lists.
  std::vector<std::string> reports_;
  std::vector<std::string> log_;
  std::unique_ptr<Membership::Watch> watch_;
};

}  // namespace lanyard::test
