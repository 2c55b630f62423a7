#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mysql/call.hpp"
#include "mysql/session.hpp"
#include "mysql/sql.hpp"

namespace lanyard::mysql {

/// One attempt to serve some calls by one transaction, which holds the lock on the clock row from
/// taking its stamps until it commits. So the log's order is the order of commits.
class Batch {
 public:
  explicit Batch(std::span<const std::shared_ptr<Call>> calls);

  /// In the order of their stamps.
  [[nodiscard]] const std::vector<std::shared_ptr<Call>>& calls() const { return calls_; }

  std::optional<Failure> commit(Session& session, const Patience& patience);
  /// For `calls()[index]`, once committed.
  [[nodiscard]] Answer answer(std::size_t index) const;

 private:
  using Stamps = std::map<std::string, Stamp, std::less<>>;

  std::optional<Failure> findEarlierCopies(Session& session, const Patience& patience);
  std::optional<Failure> send(Session& session, const Patience& patience);
  std::optional<Failure> absorb(Session& session, std::span<const Rows> results);

  [[nodiscard]] bool has(Call::Kind kind) const;
  void chooseRevokes();
  void addClock(Script& script, const Session& session) const;
  void addEntries(Script& script) const;
  std::size_t addCutoffs(Script& script) const;
  void addPruning(Script& script, std::size_t new_cutoffs) const;
  std::size_t addLookups(Script& script) const;
  [[nodiscard]] Verdict judge(const Call& call) const;

  std::vector<std::shared_ptr<Call>> calls_;
  Stamps applied_;                    // By link: the revokes that an earlier attempt committed.
  std::vector<std::size_t> revokes_;  // The indices of those to apply, so by deadline.

  Answer first_;
  std::optional<Stamp> forgotten_;
  Stamps cutoffs_;
};

}  // namespace lanyard::mysql
