#include <algorithm>
#include <span>
#include <utility>

#include "client/parts.hpp"

namespace lanyard {
namespace {

/// The revoker must not wait for its own feed to hear of a revocation.
Result<Stamp> remember(index::Index& index, std::span<const Principal> principals, Effect effect,
                       Result<Stamp> stamp) {
  if (!stamp.ok()) return stamp;
  std::vector<index::Entry> entries;
  entries.reserve(principals.size());
  for (const Principal& principal : principals) {
    entries.push_back(index.entry(principal.scope(), effect, principal.id(), *stamp));
  }
  index.add(entries);
  return stamp;
}

/// The index may know of a revocation that a restored journal has lost.
Result<Verification> noBetterThan(Verdict known, Result<Verification> verification) {
  if (verification.ok()) verification->verdict = std::max(verification->verdict, known);
  return verification;
}

}  // namespace

Result<Stamp> Client::now() const {
  return parts_->pool.run(parts_->journal.now());
}

void Client::asyncNow(Callback<Stamp> done) const {
  parts_->pool.submit(parts_->journal.now(), std::move(done));
}

Result<Stamp> Client::revoke(const Principal& principal, Effect effect) const {
  return revoke(std::vector{principal}, effect);
}

Result<Stamp> Client::revoke(const std::vector<Principal>& principals, Effect effect) const {
  auto stamp = parts_->pool.run(parts_->journal.revoke(principals, effect));
  return parts_->feed ? remember(parts_->index, principals, effect, std::move(stamp)) : stamp;
}

void Client::asyncRevoke(const Principal& principal, Callback<Stamp> done) const {
  asyncRevoke(principal, Effect::log_out, std::move(done));
}

void Client::asyncRevoke(const Principal& principal, Effect effect, Callback<Stamp> done) const {
  asyncRevoke(std::vector{principal}, effect, std::move(done));
}

void Client::asyncRevoke(const std::vector<Principal>& principals, Callback<Stamp> done) const {
  asyncRevoke(principals, Effect::log_out, std::move(done));
}

void Client::asyncRevoke(const std::vector<Principal>& principals, Effect effect,
                         Callback<Stamp> done) const {
  auto operation = parts_->journal.revoke(principals, effect);
  if (parts_->feed && operation.request.ok()) {
    done = [&index = parts_->index, principals, effect,
            then = std::move(done)](Result<Stamp> stamp) mutable {
      then(remember(index, principals, effect, std::move(stamp)));
    };
  }
  parts_->pool.submit(std::move(operation), std::move(done));
}

Result<bool> Client::isRevoked(std::string_view uid, Stamp issued_at) const {
  return parts_->index.isRevoked(uid, issued_at);
}

Result<bool> Client::isRevoked(const Token& token) const {
  return parts_->index.isRevoked(token);
}

Result<Verdict> Client::verdict(const Token& token) const {
  return parts_->index.verdict(token);
}

Result<Verification> Client::verify(const Token& token) const {
  return noBetterThan(parts_->index.knownVerdict(token),
                      parts_->pool.run(parts_->journal.verify(token)));
}

void Client::asyncVerify(const Token& token, Callback<Verification> done) const {
  parts_->pool.submit<Verification>(
      parts_->journal.verify(token),
      [known = parts_->index.knownVerdict(token),
       then = std::move(done)](Result<Verification> verification) mutable {
        then(noBetterThan(known, std::move(verification)));
      });
}

}  // namespace lanyard
