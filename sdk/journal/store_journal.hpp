#pragma once

#include <string>

#include "journal/journal.hpp"
#include "pool/pool.hpp"

namespace lanyard::journal {

/// The journal in the store, with all its keys in one slot. Closing it closes the pool.
class StoreJournal final : public Journal {
 public:
  StoreJournal(pool::Pool& pool, const std::string& key_prefix);

  Result<Stamp> now() override;
  Result<Stamp> revoke(std::span<const Principal> principals, Effect effect) override;
  Result<Verification> verify(const Token& token) override;

  void asyncNow(Callback<Stamp> done) override;
  void asyncRevoke(std::span<const Principal> principals, Effect effect,
                   Callback<Stamp> done) override;
  void asyncVerify(const Token& token, Callback<Verification> done) override;

  Result<Heartbeat> heartbeat() override;
  Result<std::vector<LogEntry>> read(EntryId after, std::chrono::milliseconds wait) override;
  Result<std::vector<Cutoff>> cutoffs(Stamp after) override;
  Result<std::string> chunkKey(const std::string& proposed) override;
  void close(std::chrono::milliseconds grace) override;

 private:
  [[nodiscard]] pool::Request scriptCall(pool::Access access, const resp::Script& script,
                                         std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] pool::Request pruningCall(pool::Access access, const resp::Script& script) const;
  [[nodiscard]] pool::Operation<Stamp> stamping() const;
  [[nodiscard]] pool::Operation<Stamp> revoking(std::span<const Principal> principals,
                                                Effect effect) const;
  [[nodiscard]] pool::Operation<Verification> verifying(const Token& token) const;

  pool::Pool& pool_;
  std::string prefix_;
  topology::Slot slot_;
};

}  // namespace lanyard::journal
