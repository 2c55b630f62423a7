#include "support/journals.hpp"

#include <algorithm>
#include <iterator>

#include "journal/subject.hpp"
#include "mysql/journal.hpp"
#include "stack/wait.hpp"

namespace lanyard::test {

using journal::LogEntry;

MySqlJournal::MySqlJournal(const Options& options)
    : journal_(*mysql::openJournal(options,
                                   [this](std::function<void()> task) { defer(std::move(task)); })),
      thread_([this] { runTasks(); }) {}

MySqlJournal::~MySqlJournal() {
  journal_->close({});
  defer(nullptr);
  thread_.join();
}

void MySqlJournal::defer(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void MySqlJournal::runTasks() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !tasks_.empty(); });
    const auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    if (!task) return;
    task();
  }
}

Options journalOptions(const std::string& url) {
  Options options;
  options.journal = url;
  options.timeout = stack::patience;
  return options;
}

std::vector<Principal> numberedUsers(const std::string& prefix, std::size_t count) {
  std::vector<Principal> users;
  while (users.size() < count) {
    users.push_back(Principal::user(prefix + std::to_string(users.size())));
  }
  return users;
}

std::vector<LogEntry> wholeLog(journal::Journal& journal) {
  std::vector<LogEntry> log;
  for (;;) {
    auto page = *journal.read(log.empty() ? journal::EntryId() : log.back().position.id, {});
    if (page.empty()) return log;
    std::ranges::move(page, std::back_inserter(log));
  }
}

std::vector<std::string> subjectsIn(const std::vector<LogEntry>& entries) {
  std::vector<std::string> subjects;
  for (const LogEntry& entry : entries) {
    for (std::string_view packed = entry.packed_subjects; !packed.empty();) {
      subjects.push_back(journal::unpack(packed).value().encode());
    }
  }
  return subjects;
}

bool unbroken(const std::vector<LogEntry>& entries) {
  return std::ranges::adjacent_find(entries, [](const LogEntry& one, const LogEntry& next) {
           return next.previous != one.position || next.position.id <= one.position.id;
         }) == entries.end();
}

}  // namespace lanyard::test
