#include "pool/ledger.hpp"

#include <algorithm>
#include <utility>

namespace lanyard::pool {

void Ledger::add(Call& call) {
  call.id = first_id_ + calls_.size();
  calls_.push_back(&call);
  ++size_;
  if (call.request.access != Access::write_once) return;
  if (const auto [last, is_first] = last_writes_.insert(&call); !is_first) {
    call.earlier = *last;
    call.earlier->later = &call;
    replaceLastWrite(*call.earlier, &call);
  }
}

void Ledger::addRider(Call& carrier, Call& rider) {
  carrier.riders.push_back(&rider);
  ++size_;
}

void Ledger::remove(Call& call) {
  unpark(call);
  calls_[call.id - first_id_] = nullptr;
  size_ -= 1 + call.riders.size();
  for (; !calls_.empty() && calls_.front() == nullptr; ++first_id_) calls_.pop_front();

  if (call.request.access != Access::write_once) return;
  if (call.earlier != nullptr) call.earlier->later = call.later;
  if (call.later != nullptr) {
    call.later->earlier = call.earlier;
  } else {
    replaceLastWrite(call, call.earlier);
  }
}

void Ledger::replaceLastWrite(Call& last, Call* replacement) {
  auto entry = last_writes_.extract(&last);
  if (replacement == nullptr) return;
  entry.value() = replacement;
  last_writes_.insert(std::move(entry));
}

void Ledger::park(Call& call, Instant retry_at) {
  if (!std::exchange(call.parked, true)) ++parked_count_;
  // Whole milliseconds, so that calls parked together share an entry.
  call.retry_at = std::chrono::floor<std::chrono::milliseconds>(retry_at);
  parked_[call.retry_at].push_back(call.id);
}

void Ledger::unpark(Call& call) {
  if (std::exchange(call.parked, false)) --parked_count_;
}

std::vector<std::uint64_t> Ledger::takeDue(Instant now) {
  std::vector<std::uint64_t> due;
  for (; !parked_.empty() && parked_.begin()->first <= now; parked_.erase(parked_.begin())) {
    const auto& ids = parked_.begin()->second;
    due.insert(due.end(), ids.begin(), ids.end());
  }
  std::ranges::sort(due);
  return due;
}

}  // namespace lanyard::pool
