#include <algorithm>
#include <span>
#include <utility>

#include "client/parts.hpp"
#include "journal/arguments.hpp"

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

/// The journal, if there is one and it may be given this argument.
template <typename Argument>
Result<journal::Journal*> journalFor(Backends& backends, const Argument& argument) {
  if (auto objection = journal::objectionTo(argument)) return *std::move(objection);
  return backends.journal();
}

}  // namespace

Result<Stamp> Client::now() const {
  const auto journal = parts_->backends.journal();
  return journal.ok() ? (*journal)->now() : journal.error();
}

void Client::asyncNow(Callback<Stamp> done) const {
  const auto journal = parts_->backends.journal();
  if (!journal.ok()) return parts_->backends.refuse(journal.error(), std::move(done));
  (*journal)->asyncNow(std::move(done));
}

Result<Stamp> Client::revoke(const Principal& principal, Effect effect) const {
  return revoke(std::vector{principal}, effect);
}

Result<Stamp> Client::revoke(const std::vector<Principal>& principals, Effect effect) const {
  const auto journal = journalFor(parts_->backends, principals);
  if (!journal.ok()) return journal.error();
  auto stamp = (*journal)->revoke(principals, effect);
  return parts_->feed ? remember(*parts_->index, principals, effect, std::move(stamp)) : stamp;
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
  const auto journal = journalFor(parts_->backends, principals);
  if (!journal.ok()) return parts_->backends.refuse(journal.error(), std::move(done));
  if (parts_->feed) {
    done = [&index = *parts_->index, principals, effect,
            then = std::move(done)](Result<Stamp> stamp) mutable {
      then(remember(index, principals, effect, std::move(stamp)));
    };
  }
  (*journal)->asyncRevoke(principals, effect, std::move(done));
}

Result<bool> Client::isRevoked(std::string_view uid, Stamp issued_at) const {
  return parts_->index->isRevoked(uid, issued_at);
}

Result<bool> Client::isRevoked(const Token& token) const {
  return parts_->index->isRevoked(token);
}

Result<Verdict> Client::verdict(const Token& token) const {
  return parts_->index->verdict(token);
}

Result<Verification> Client::verify(const Token& token) const {
  const auto journal = journalFor(parts_->backends, token);
  if (!journal.ok()) return journal.error();
  return noBetterThan(parts_->index->knownVerdict(token), (*journal)->verify(token));
}

void Client::asyncVerify(const Token& token, Callback<Verification> done) const {
  const auto journal = journalFor(parts_->backends, token);
  if (!journal.ok()) return parts_->backends.refuse(journal.error(), std::move(done));
  (*journal)->asyncVerify(token,
                          [known = parts_->index->knownVerdict(token),
                           then = std::move(done)](Result<Verification> verification) mutable {
                            then(noBetterThan(known, std::move(verification)));
                          });
}

}  // namespace lanyard
