#include "index/hazard.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <new>
#include <system_error>

namespace lanyard::index::hazard {

#ifdef __GLIBC__
[[gnu::tls_model("initial-exec")]]
#endif
constinit thread_local Slot* own_slot = nullptr;
constinit std::atomic<bool> readers_fence{false};

namespace {

using Clock = std::chrono::steady_clock;

/// Far longer than a processor keeps a store to itself.
constexpr std::chrono::milliseconds store_drain_time{50};

/// Blocks are never freed; their slots are reused.
struct Block {
  std::array<Slot, 255> slots;
  std::atomic<Block*> next;
};

constinit Block first_block{};
pthread_key_t thread_end_key;
/// When every reader that did not fence has finished or shows in its slot.
constinit std::atomic<Clock::time_point> all_fenced_at{Clock::time_point::min()};

bool membarrier(int command) {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

template <typename Visit>
void forEachSlot(Visit visit) {
  for (Block* block = &first_block; block != nullptr; block = block->next.load()) {
    for (Slot& slot : block->slots) visit(slot);
  }
}

/// Maps a new block if need be, so that a reader never enters the allocator.
Block* blockAfter(Block& block) {
  Block* next = block.next.load();
  if (next != nullptr) return next;
  void* mapped =
      mmap(nullptr, sizeof(Block), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (block.next.compare_exchange_strong(next, new (mapped) Block{})) return block.next.load();
  munmap(mapped, sizeof(Block));
  return next;
}

void release(Slot& slot) {
  slot.object.store(nullptr);
  slot.taken.store(false);
}

void onThreadEnd(void* slot) {
  own_slot = nullptr;
  release(*static_cast<Slot*>(slot));
}

void inForkedChild() {
  forEachSlot([](Slot& slot) {
    if (&slot != own_slot && slot.taken.load()) release(slot);
  });
}

/// Makes every reader's slot visible. False if that has to wait.
bool fenceReaders() {
  if (!readers_fence.load()) {
    if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return true;
    // A sandbox has closed since prepare(), and some readers are under way without a fence.
    all_fenced_at.store(Clock::time_point::max());
    readers_fence.store(true);
    all_fenced_at.store(Clock::now() + store_drain_time);
  }
  return Clock::now() >= all_fenced_at.load();
}

int prepareOnce() {
  readers_fence.store(!membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED));
  const int failure = pthread_key_create(&thread_end_key, onThreadEnd);
  return failure != 0 ? failure : pthread_atfork(nullptr, nullptr, inForkedChild);
}

}  // namespace

void prepare() {
  static const int failure = prepareOnce();
  if (failure != 0) {
    throw std::system_error(failure, std::generic_category(), "Cannot track the index's readers");
  }
}

void takeSlot() {
  for (Block* block = &first_block;; block = blockAfter(*block)) {
    for (Slot& slot : block->slots) {
      if (slot.taken.load(std::memory_order_relaxed) || slot.taken.exchange(true)) continue;
      pthread_setspecific(thread_end_key, &slot);
      own_slot = &slot;
      return;
    }
  }
}

std::optional<std::vector<const void*>> objectsInUse() {
  if (!fenceReaders()) return std::nullopt;
  std::vector<const void*> objects;
  forEachSlot([&objects](const Slot& slot) {
    if (const void* object = slot.object.load()) objects.push_back(object);
  });
  return objects;
}

}  // namespace lanyard::index::hazard
