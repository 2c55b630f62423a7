#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanyard/callback.hpp"
#include "lanyard/monitoring.hpp"
#include "lanyard/options.hpp"
#include "lanyard/records.hpp"
#include "lanyard/result.hpp"
#include "lanyard/revocation.hpp"

namespace lanyard {

/// The session store and the revocation index. Make one per process and share it: every method is
/// thread-safe. A moved-from client may only be assigned to or destroyed.
///
/// A network call is resent until it has an answer or `timeout` has passed, and a write takes
/// effect at most once however often it is resent. An outage is an error, never "not found".
///
/// Each network call has an `async` form, which copies its arguments, returns at once and hands
/// the same result to a Callback. One client's writes to one user take effect in the order in
/// which they were made; a read is only sure to see the writes that have completed.
class Client {
 public:
  using Value = std::optional<std::string>;

  /// Returns once the client can answer, with its index loaded. If the options name no store, or
  /// no journal either, the calls that need one fail with ErrorCode::invalid_option.
  static Result<Client> connect(std::string_view url);
  static Result<Client> connect(const Options& options);

  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  /// Gives pending calls one second to finish, fails the rest with ErrorCode::closed and waits
  /// for their callbacks (unless called from one). Later calls fail. The destructor does this too.
  void close();

  // Records

  /// The value, or std::nullopt if there is none.
  Result<Value> get(Key key) const;
  Result<void> set(Key key, std::string_view value, Ttl ttl = {}) const;
  /// Sets the key only if it has a value. False if it had none.
  Result<bool> replace(Key key, std::string_view value, Ttl ttl = {}) const;
  /// False if the key had no value.
  Result<bool> remove(Key key) const;
  /// Sets the key only if it holds `expected`, or is absent when that is std::nullopt.
  Result<bool> compareAndSet(Key key, std::optional<std::string_view> expected,
                             std::string_view value, Ttl ttl = {}) const;

  /// Every key of the record, as of one moment. Empty if there is no record.
  Result<Record> getRecord(RecordId record) const;
  /// Makes all the changes in one step. False, with nothing changed, if a condition fails.
  Result<bool> update(RecordId record, const Changes& changes, Ttl ttl = {}) const;
  /// False if there was no record.
  Result<bool> removeRecord(RecordId record) const;

  /// Gives the record a new TTL, or none with `permanent`. False if there is no record.
  Result<bool> touch(RecordId record, std::chrono::milliseconds ttl) const;
  /// Sliding expiry: `get` and `touch` in one step.
  Result<Value> getAndTouch(Key key, std::chrono::milliseconds ttl) const;
  /// The time that the record has left, `permanent`, or std::nullopt if there is no record.
  Result<Ttl> timeToLive(RecordId record) const;

  /// The services in which the user has a record, sorted bytewise.
  Result<std::vector<std::string>> services(std::string_view uid) const;
  /// Removes all of the user's records in one step, and says how many there were.
  Result<std::size_t> removeUser(std::string_view uid) const;

  // Revocation

  /// A stamp for a token being issued: later than every revocation that has returned, and earlier
  /// than every one that starts afterwards.
  Result<Stamp> now() const;
  /// Revokes what was issued up to the returned stamp. This client knows of it on return.
  Result<Stamp> revoke(const Principal& principal, Effect effect = Effect::log_out) const;
  /// Revokes them all in one step, under one stamp.
  Result<Stamp> revoke(const std::vector<Principal>& principals,
                       Effect effect = Effect::log_out) const;

  /// Whether the token may no longer be used as it is: logged out, or with claims to refresh.
  /// Answered from memory, with no I/O, lock or allocation. A known revocation is always true;
  /// rather than a false that it cannot vouch for, it fails with `stale` or `needs_verify`.
  Result<bool> isRevoked(std::string_view uid, Stamp issued_at) const;
  Result<bool> isRevoked(const Token& token) const;
  /// As isRevoked, but tells a logout from claims that are out of date.
  Result<Verdict> verdict(const Token& token) const;
  /// The authoritative check, over the network, for a token of any age. A token that was last
  /// checked before a cutoff that the journal has since forgotten is logged out.
  Result<Verification> verify(const Token& token) const;

  [[nodiscard]] Stats stats() const;

  // The async forms

  void asyncGet(Key key, Callback<Value> done) const;
  void asyncSet(Key key, std::string_view value, Callback<void> done) const;
  void asyncSet(Key key, std::string_view value, Ttl ttl, Callback<void> done) const;
  void asyncReplace(Key key, std::string_view value, Callback<bool> done) const;
  void asyncReplace(Key key, std::string_view value, Ttl ttl, Callback<bool> done) const;
  void asyncRemove(Key key, Callback<bool> done) const;
  void asyncCompareAndSet(Key key, std::optional<std::string_view> expected, std::string_view value,
                          Callback<bool> done) const;
  void asyncCompareAndSet(Key key, std::optional<std::string_view> expected, std::string_view value,
                          Ttl ttl, Callback<bool> done) const;
  void asyncGetRecord(RecordId record, Callback<Record> done) const;
  void asyncUpdate(RecordId record, const Changes& changes, Callback<bool> done) const;
  void asyncUpdate(RecordId record, const Changes& changes, Ttl ttl, Callback<bool> done) const;
  void asyncRemoveRecord(RecordId record, Callback<bool> done) const;
  void asyncTouch(RecordId record, std::chrono::milliseconds ttl, Callback<bool> done) const;
  void asyncGetAndTouch(Key key, std::chrono::milliseconds ttl, Callback<Value> done) const;
  void asyncTimeToLive(RecordId record, Callback<Ttl> done) const;
  void asyncServices(std::string_view uid, Callback<std::vector<std::string>> done) const;
  void asyncRemoveUser(std::string_view uid, Callback<std::size_t> done) const;
  void asyncNow(Callback<Stamp> done) const;
  void asyncRevoke(const Principal& principal, Callback<Stamp> done) const;
  void asyncRevoke(const Principal& principal, Effect effect, Callback<Stamp> done) const;
  void asyncRevoke(const std::vector<Principal>& principals, Callback<Stamp> done) const;
  void asyncRevoke(const std::vector<Principal>& principals, Effect effect,
                   Callback<Stamp> done) const;
  void asyncVerify(const Token& token, Callback<Verification> done) const;

 private:
  struct Parts;
  explicit Client(std::unique_ptr<Parts> parts) noexcept;

  std::unique_ptr<Parts> parts_;
};

}  // namespace lanyard
