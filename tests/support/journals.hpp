#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "journal/journal.hpp"
#include "lanyard/options.hpp"

namespace lanyard::test {

/// A journal in MySQL, with a callback thread of its own.
class MySqlJournal {
 public:
  /// Throws BadResultAccess if it does not open.
  explicit MySqlJournal(const Options& options);
  MySqlJournal(const MySqlJournal&) = delete;
  MySqlJournal& operator=(const MySqlJournal&) = delete;
  ~MySqlJournal();

  journal::Journal& operator*() const { return *journal_; }
  journal::Journal* operator->() const { return journal_.get(); }

 private:
  void defer(std::function<void()> task);
  void runTasks();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  // An empty one ends the thread.
  std::unique_ptr<journal::Journal> journal_;
  std::thread thread_;
};

/// With time enough for a busy machine.
Options journalOptions(const std::string& url);

/// Users named by the prefix and a number from 0.
std::vector<Principal> numberedUsers(const std::string& prefix, std::size_t count);

std::vector<journal::LogEntry> wholeLog(journal::Journal& journal);
/// The encoded subjects of the entries, in order.
std::vector<std::string> subjectsIn(const std::vector<journal::LogEntry>& entries);
/// Whether each entry names the one before it, and has a later id.
bool unbroken(const std::vector<journal::LogEntry>& entries);

}  // namespace lanyard::test
