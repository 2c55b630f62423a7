#pragma once

#include <atomic>
#include <optional>
#include <vector>

/// Hazard pointers: a reader names the object that it is using in a slot of its own thread, and a
/// writer frees only what no slot names. The fence that this needs between the two is paid by the
/// writer alone, with membarrier(2); where the kernel refuses that, readers fence for themselves.
namespace lanyard::index::hazard {

struct alignas(128) Slot {
  std::atomic<const void*> object;
  std::atomic<bool> taken;
};

// In a library loaded by dlopen, glibc would otherwise allocate on a thread's first access.
#ifdef __GLIBC__
[[gnu::tls_model("initial-exec")]]
#endif
extern constinit thread_local Slot* own_slot;
[[gnu::visibility("hidden")]] extern constinit std::atomic<bool> readers_fence;

/// Must be called before anything else here. Any number of calls do what one does.
void prepare();

/// Gives the calling thread a slot until it ends.
void takeSlot();

/// Everything that readers may still be using of what was unpublished before this call, or
/// std::nullopt if that cannot be told yet.
std::optional<std::vector<const void*>> objectsInUse();

/// Names the published object, until `release`. Null if that would take more than a store.
template <typename T>
[[gnu::always_inline]] inline const T* nameCheaply(const std::atomic<T*>& published) noexcept {
  Slot* const slot = own_slot;
  if (slot == nullptr) [[unlikely]]
    return nullptr;
  const T* const object = published.load(std::memory_order_relaxed);
  slot->object.store(object, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const bool safe = !readers_fence.load(std::memory_order_relaxed) && published.load() == object;
  return safe ? object : nullptr;
}

inline void release() noexcept {
  own_slot->object.store(nullptr, std::memory_order_release);
}

/// Keeps the published object alive. A thread may hold one Guard at a time.
template <typename T>
class Guard {
 public:
  [[gnu::always_inline]] explicit Guard(const std::atomic<T*>& published)
      : object_(nameCheaply(published)) {
    if (object_ == nullptr) [[unlikely]]
      object_ = nameWithFence(published);
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  [[gnu::always_inline]] ~Guard() { release(); }

  const T& operator*() const noexcept { return *object_; }
  const T* operator->() const noexcept { return object_; }

 private:
  [[gnu::cold, gnu::noinline]] static const T* nameWithFence(const std::atomic<T*>& published) {
    if (own_slot == nullptr) takeSlot();
    for (;;) {
      const T* const object = published.load();
      own_slot->object.store(object);
      if (published.load() == object) return object;
    }
  }

  const T* object_;
};

}  // namespace lanyard::index::hazard
