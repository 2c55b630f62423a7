#include "index/fork.hpp"

#include <pthread.h>

#include <memory>
#include <new>

namespace lanyard::index {
namespace {

/// Written only while a new child has a single thread.
unsigned forks = 0;

}  // namespace

struct ForkSafeMutex::Generation {
  unsigned forks_before = forks;
  std::mutex mutex;
};

ForkSafeMutex::ForkSafeMutex() {
  static const int failure = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  if (failure != 0) throw std::bad_alloc();
  current_ = new Generation;
}

ForkSafeMutex::~ForkSafeMutex() {
  if (current_.load()->forks_before == forks) delete current_.load();
}

std::mutex& ForkSafeMutex::get() {
  Generation* seen = current_.load(std::memory_order_acquire);
  if (seen->forks_before == forks) return seen->mutex;
  auto fresh = std::make_unique<Generation>();
  return current_.compare_exchange_strong(seen, fresh.get()) ? fresh.release()->mutex : seen->mutex;
}

}  // namespace lanyard::index
