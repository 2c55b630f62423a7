#include "objects/credential_cache.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace lanyard::objects {
namespace {

using namespace std::chrono_literals;
using Time = CredentialCache::Time;

constexpr Time::duration renewal_margin = 15min;
constexpr Time::duration renewal_retry = 10s;

/// Half way through a short life, so that such credentials are not asked for on every call.
Time renewalTime(const S3Credentials& credentials, Time now) {
  if (!credentials.expires_at) return Time::max();
  return *credentials.expires_at - std::min(renewal_margin, (*credentials.expires_at - now) / 2);
}

}  // namespace

bool sameCredentials(const S3Credentials& left, const S3Credentials& right) {
  return left.access_key_id == right.access_key_id &&
         left.secret_access_key == right.secret_access_key &&
         left.session_token == right.session_token;
}

Result<S3Credentials> CredentialCache::get(Time now, Instant deadline) {
  auto present = valid(now);
  if (present && now < present->renew_at) return present->credentials;

  std::unique_lock renewal(renewal_, std::try_to_lock);
  if (!renewal && present) return present->credentials;
  if (!renewal) renewal.lock();
  present = valid(now);
  if (present && now < present->renew_at) return present->credentials;

  // A renewal that is not yet needed leaves the request half of its time.
  auto fresh = source_(present ? deadline - (deadline - Clock::now()) / 2 : deadline);
  if (fresh.ok()) {
    keep(*fresh, renewalTime(*fresh, now));
  } else if (present) {
    log(log_, LogLevel::warning, "cannot renew the credentials for S3: " + fresh.error().message);
    keep(present->credentials, now + renewal_retry);
    return present->credentials;
  }
  return fresh;
}

void CredentialCache::reject(const S3Credentials& refused) {
  const std::lock_guard lock(mutex_);
  if (held_ && sameCredentials(held_->credentials, refused)) held_.reset();
}

std::optional<CredentialCache::Held> CredentialCache::valid(Time now) const {
  const std::lock_guard lock(mutex_);
  if (held_ && now >= held_->credentials.expires_at.value_or(Time::max())) return std::nullopt;
  return held_;
}

void CredentialCache::keep(const S3Credentials& credentials, Time renew_at) {
  const std::lock_guard lock(mutex_);
  held_ = Held{credentials, renew_at};
}

}  // namespace lanyard::objects
