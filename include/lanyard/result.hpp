#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace lanyard {

/// Why a call failed. The numbers are stable; docs/errors.md says what to do about each.
enum class ErrorCode : std::uint8_t {
  invalid_option = 1,    ///< A URL, JSON text or Options value is wrong.
  invalid_argument = 2,  ///< An empty uid, a TTL of zero and the like.
  too_large = 3,         ///< Past one of the limits in limits.hpp.
  unavailable = 4,       ///< No node could serve the call before its deadline.
  timeout = 5,           ///< The deadline passed while a node had the request.
  overloaded = 6,        ///< Too many calls are already pending in this client.
  authentication = 7,    ///< The password was refused, or the ACL forbids a command.
  tls = 8,               ///< The TLS handshake or a certificate check failed.
  protocol = 9,          ///< The peer is not Valkey or Redis, or its reply is malformed.
  unsafe_store = 10,     ///< The store could drop data by itself, or is too old.
  conflict = 11,         ///< The nodes do not form one store.
  too_few_copies = 12,   ///< Fewer than a majority of the copies confirmed the write.
  store = 13,            ///< The store refused the command, for example out of memory.
  stale = 14,            ///< The index is older than `max_staleness`, or the feed is off.
  needs_verify = 15,     ///< The token was last checked before the index's horizon.
  cancelled = 16,
  closed = 17,
};

/// What a failed call did to the store.
enum class Outcome : std::uint8_t {
  not_applied,  ///< Nothing changed, and nothing will.
  unknown,      ///< The write may have taken effect, at most once.
};

struct Error {
  Error(ErrorCode error_code, std::string text, Outcome write_outcome = Outcome::not_applied)
      : code(error_code), outcome(write_outcome), message(std::move(text)) {}

  ErrorCode code;
  Outcome outcome;
  std::string message;  ///< Names the cause. Never holds a password or a stored value.
};

/// The enumerator's name, such as "unavailable".
std::string_view toString(ErrorCode code) noexcept;
std::ostream& operator<<(std::ostream& out, ErrorCode code);
std::ostream& operator<<(std::ostream& out, const Error& error);

/// Thrown by `*` and `->` on a failed Result.
class BadResultAccess : public std::runtime_error {
 public:
  explicit BadResultAccess(const Error& error);
  [[nodiscard]] const Error& error() const noexcept { return *error_; }

 private:
  std::shared_ptr<const Error> error_;
};

namespace detail {

class ResultState {
 public:
  [[nodiscard]] bool ok() const noexcept { return error_ == nullptr; }

  /// Throws std::logic_error if the call succeeded.
  [[nodiscard]] const Error& error() const {
    if (ok()) throwNoError();
    return *error_;
  }

 protected:
  ResultState() noexcept = default;
  explicit ResultState(std::shared_ptr<const Error> error) noexcept : error_(std::move(error)) {}
  explicit ResultState(Error error);

  void requireValue() const {
    if (!ok()) throwError();
  }

 private:
  [[noreturn]] static void throwNoError();
  [[noreturn]] void throwError() const;

  std::shared_ptr<const Error> error_;
};

/// An error that lives as long as the program, so that failing with it allocates nothing.
struct StaticError {
  const Error* error;
};

}  // namespace detail

/// A value or an Error. It has no conversion to bool, so that `if (client.isRevoked(...))` does
/// not compile: ask `ok()`, then use `*` or `->`.
template <typename T>
class [[nodiscard]] Result : public detail::ResultState {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : ResultState(std::move(error)) {}
  Result(detail::StaticError failure) noexcept
      : ResultState(std::shared_ptr<const Error>(std::shared_ptr<void>(), failure.error)) {}

  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  /// By value, so that `for (auto& name : *client.services(uid))` does not dangle.
  T operator*() && { return std::move(*operator->()); }

  T* operator->() {
    requireValue();
    return &*value_;
  }
  const T* operator->() const {
    requireValue();
    return &*value_;
  }

 private:
  std::optional<T> value_;
};

template <>
class [[nodiscard]] Result<void> : public detail::ResultState {
 public:
  Result() noexcept = default;
  Result(Error error) : ResultState(std::move(error)) {}

  /// Throws if the call failed.
  void operator*() const { requireValue(); }
};

}  // namespace lanyard
