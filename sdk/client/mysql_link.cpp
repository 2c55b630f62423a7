#include "client/mysql_link.hpp"

#include "base/failures.hpp"
#include "base/thread.hpp"
#include "mysql/journal.hpp"

namespace lanyard {
namespace {

constexpr std::chrono::seconds pause_between_attempts{1};

}  // namespace

MySqlLink::MySqlLink(Options options, Defer defer)
    : options_(std::move(options)),
      defer_(std::move(defer)),
      journal_(mysql::openJournal(options_, defer_)) {}

MySqlLink::~MySqlLink() {
  close({});
}

Result<journal::Journal*> MySqlLink::get() const {
  const std::lock_guard lock(mutex_);
  if (!journal_.ok()) return journal_.error();
  return journal_->get();
}

void MySqlLink::keepTrying() {
  opener_ = startThread("lanyard-reopen", [this] {
    while (stop_.pause(pause_between_attempts)) {
      if (tryToOpen()) return;
    }
  });
}

bool MySqlLink::tryToOpen() {
  auto opened = withoutThrowing([this] { return mysql::openJournal(options_, defer_); });
  const std::lock_guard lock(mutex_);
  journal_ = std::move(opened);
  return journal_.ok();
}

void MySqlLink::close(std::chrono::milliseconds grace) {
  stop_.raise();
  std::call_once(joined_, [this] {
    if (opener_.joinable()) opener_.join();
    const std::lock_guard lock(mutex_);
    if (!journal_.ok()) journal_ = Error(ErrorCode::closed, "the client is closed");
  });
  if (const auto journal = get(); journal.ok()) (*journal)->close(grace);
}

}  // namespace lanyard
