#include "pool/call.hpp"

#include "pool/dispatcher.hpp"

namespace lanyard::pool {

Call::Call(Dispatcher& call_dispatcher, Result<Request>&& made, Instant call_deadline)
    : dispatcher(call_dispatcher),
      request(made.ok() ? std::move(*made) : Request(Access::read, 0)),
      deadline(call_deadline),
      error(made.ok() ? nullptr : std::make_unique<Error>(made.error())) {}

void Call::start() {
  dispatcher.start(*this);
}

}  // namespace lanyard::pool
