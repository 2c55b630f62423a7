#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

#include "lanyard/result.hpp"

namespace lanyard {

/// Receives the result of an async call. Any callable fits, move-only ones included.
///
/// It is called exactly once, on the client's callback thread, one callback at a time. It may
/// make further calls, blocking ones too, though a slow callback delays the other callbacks. Only
/// when that thread cannot take it (the client is closed, or `max_pending` refusals are already
/// waiting there) does it get its error before the async function returns.
template <typename T>
class Callback {
 public:
  template <std::invocable<Result<T>> Function>
    requires(!std::same_as<Function, Callback>)
  Callback(Function function) : target_(std::make_unique<Holder<Function>>(std::move(function))) {}

  void operator()(Result<T> result) { target_->call(std::move(result)); }

 private:
  struct Target {
    virtual ~Target() = default;
    virtual void call(Result<T>&& result) = 0;
  };

  template <typename Function>
  struct Holder final : Target {
    explicit Holder(Function&& held) : function(std::move(held)) {}
    void call(Result<T>&& result) override { function(std::move(result)); }
    Function function;
  };

  std::unique_ptr<Target> target_;
};

}  // namespace lanyard
