// The readers' side of Index.

#include <algorithm>
#include <type_traits>

#include "index/errors.hpp"
#include "index/hazard.hpp"
#include "index/index.hpp"
#include "index/view.hpp"
#include "lanyard/limits.hpp"

namespace lanyard::index {
namespace {

/// Out of line: the filter spares most lookups this.
[[gnu::noinline]] Verdict searchEntries(const View& view, std::uint64_t digest, Scope scope,
                                        Stamp issued_at, Stamp checked_at) {
  Verdict worst = Verdict::valid;
  view.find(digest, [&](const Entry& entry) {
    if (entry.scope() != scope) return;
    if (entry.effect() == Effect::log_out) {
      if (entry.stamp() >= issued_at) worst = Verdict::logged_out;
    } else if (entry.stamp() >= checked_at) {
      worst = std::max(worst, Verdict::needs_refresh);
    }
  });
  return worst;
}

[[gnu::always_inline]] inline Stamp lastChecked(const Token& token) {
  // std::max would take their addresses, and so keep the whole token in memory.
  return token.checked_at > token.issued_at ? token.checked_at : token.issued_at;
}

[[gnu::always_inline]] inline Verdict judgeOne(const View& view, std::uint64_t digest, Scope scope,
                                               const Token& token) {
  if (!view.filter.mayContain(digest)) [[likely]]
    return Verdict::valid;
  return searchEntries(view, digest, scope, token.issued_at, lastChecked(token));
}

[[gnu::always_inline]] inline Verdict judge(const View& view, const Digester& digester,
                                            const Token& token, std::uint64_t uid_digest) {
  Verdict worst = judgeOne(view, uid_digest, Scope::user, token);
  for (const std::string_view group : token.groups) {
    worst = std::max(worst, judgeOne(view, digester(group), Scope::group, token));
  }
  if (token.session.empty()) return worst;
  return std::max(worst, judgeOne(view, digester(token.session), Scope::session, token));
}

[[gnu::always_inline]] inline bool hasLongId(const Token& token) {
  std::size_t longest = std::max(token.uid.size(), token.session.size());
  for (const std::string_view group : token.groups) longest = std::max(longest, group.size());
  return longest > limits::id_bytes;
}

[[gnu::cold, gnu::noinline]] detail::StaticError failure(Error LookupErrors::* which) {
  return {&(lookupErrors().*which)};
}

}  // namespace

template <typename Answer>
[[gnu::always_inline]] inline Result<Answer> Index::answer(const Token& token) const {
  if (token.uid.empty()) return failure(&LookupErrors::empty_uid);
  if (hasLongId(token)) return failure(&LookupErrors::long_id);

  const std::uint64_t digest = digester_(token.uid);
  const hazard::Guard view(view_);
  view->filter.prefetch(digest);  // It arrives while the clocks are read.

  // In this order: the entries must be at least as new as the claims made about them.
  const bool fresh = view->freshness.holds();
  const Stamp horizon = view->horizon.load(std::memory_order_acquire);
  const Verdict known = judge(*view, digester_, token, digest);
  if (known == Verdict::valid) [[likely]] {
    if (!fresh) [[unlikely]]
      return failure(&LookupErrors::stale);
    if (lastChecked(token) <= horizon) return failure(&LookupErrors::needs_verify);
  }
  if constexpr (std::is_same_v<Answer, bool>) {
    return known != Verdict::valid;
  } else {
    return known;
  }
}

Result<bool> Index::answerInFull(std::string_view uid, Stamp issued_at) const {
  return answer<bool>({.uid = uid, .issued_at = issued_at, .checked_at = issued_at});
}

Result<bool> Index::isRevoked(const Token& token) const {
  return answer<bool>(token);
}

Result<Verdict> Index::verdict(const Token& token) const {
  return answer<Verdict>(token);
}

Verdict Index::knownVerdict(const Token& token) const {
  return judge(*hazard::Guard(view_), digester_, token, digester_(token.uid));
}

}  // namespace lanyard::index
