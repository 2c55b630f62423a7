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

Stamp lastChecked(const Token& token) {
  return std::max(token.issued_at, token.checked_at);
}

[[gnu::always_inline]] inline Verdict judge(const View& view, const Digester& digester,
                                            const Token& token) {
  const auto judgeOne = [&](Scope scope, std::string_view id) __attribute__((always_inline)) {
    const std::uint64_t digest = digester(id);
    if (!view.filter->mayContain(digest)) [[likely]]
      return Verdict::valid;
    return searchEntries(view, digest, scope, token.issued_at, lastChecked(token));
  };
  Verdict worst = judgeOne(Scope::user, token.uid);
  for (const std::string_view group : token.groups) {
    worst = std::max(worst, judgeOne(Scope::group, group));
  }
  if (!token.session.empty()) worst = std::max(worst, judgeOne(Scope::session, token.session));
  return worst;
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

  // In this order: the entries must be at least as new as the claims made about them.
  const bool fresh = freshness_.holds();
  const Stamp horizon = horizon_.load(std::memory_order_acquire);
  const hazard::Guard view(view_);

  const Verdict known = judge(*view, digester_, token);
  if (known == Verdict::valid) [[likely]] {
    if (!fresh) return failure(&LookupErrors::stale);
    if (lastChecked(token) <= std::max(horizon, view->snapshot->prunedUpTo())) {
      return failure(&LookupErrors::needs_verify);
    }
  }
  if constexpr (std::is_same_v<Answer, bool>) {
    return known != Verdict::valid;
  } else {
    return known;
  }
}

Result<bool> Index::isRevoked(std::string_view uid, Stamp issued_at) const {
  return answer<bool>({.uid = uid, .issued_at = issued_at, .checked_at = issued_at});
}

Result<bool> Index::isRevoked(const Token& token) const {
  return answer<bool>(token);
}

Result<Verdict> Index::verdict(const Token& token) const {
  return answer<Verdict>(token);
}

Verdict Index::knownVerdict(const Token& token) const {
  return judge(*hazard::Guard(view_), digester_, token);
}

}  // namespace lanyard::index
