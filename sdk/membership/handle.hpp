#pragma once

#include <zookeeper/zookeeper.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "membership/mailbox.hpp"

namespace lanyard::membership {

/// One handle of the C client, so at most one ZooKeeper session. For one thread at a time.
///
/// Requests block, but give up as soon as the mailbox says to stop. A read leaves a watch, and
/// a watch that fires marks the mailbox `changed`.
class Handle {
 public:
  enum class Watch : std::uint8_t { no, yes };

  struct Reply {
    int code = ZOK;
    std::string data{};
    std::vector<std::string> children{};
  };

  /// Connects in the background. `servers` must be numeric.
  Handle(Mailbox& mailbox, const std::string& servers, std::chrono::milliseconds timeout,
         std::string credentials);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  /// Ends the session, which takes seconds on a silent link.
  ~Handle();

  /// These two are known once the link has been up.
  [[nodiscard]] std::uint64_t sessionId() const;
  [[nodiscard]] std::chrono::milliseconds grantedTimeout() const;

  /// The only read that leaves its watch on a node that is missing.
  int exists(const std::string& path);
  Reply children(const std::string& path, Watch watch = Watch::yes);
  Reply get(const std::string& path);
  /// Creates missing parents too. With credentials, others may only read what is created.
  int createEphemeral(const std::string& path, const std::string& data);
  /// The same, with no data, and with ten digits that count upwards added to the name.
  int createSequential(const std::string& stem);
  int remove(const std::string& path);

 private:
  template <typename Send>
  Reply request(Send send);
  int create(const std::string& path, const std::string& data, int mode);
  static void answer(const void* context, Reply reply);
  static void onEvent(zhandle_t* handle, int type, int state, const char* path, void* context);

  Mailbox& mailbox_;
  std::chrono::milliseconds timeout_;
  std::string credentials_;
  bool authenticated_ = false;
  bool abandoned_ = false;  // A reply is still owed, and would be taken for the next one.
  Reply reply_;             // Handed over by the mailbox's `answered`.
  zhandle_t* handle_ = nullptr;
};

}  // namespace lanyard::membership
