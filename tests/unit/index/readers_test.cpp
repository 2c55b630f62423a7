#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <latch>
#include <new>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "index/hazard.hpp"
#include "support/catch.hpp"
#include "unit/index/fixture.hpp"

namespace {
thread_local std::size_t allocations = 0;
}  // namespace

// NOLINTBEGIN(*-no-malloc): these replace the program's allocator, to count its calls.
void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
  ++allocations;
  return std::malloc(std::max<std::size_t>(size, 1));
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
// NOLINTEND(*-no-malloc)

namespace lanyard::index {
namespace {

bool holdsInChild(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Makes membarrier(2) fail in this process from now on, as some sandboxes do.
bool refuseMembarrier() {
  std::array<sock_filter, 4> steps{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

std::size_t mappedBytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::size_t>(getpagesize());
}

/// User n is logged out at stamp n, and the horizon follows. Meanwhile other threads merge, load
/// and read. No user whose logout has been added may ever be called valid.
class Race : IndexFixture {
 public:
  std::size_t wrongAnswers() {
    vouch(0);
    logOut("1", 1);
    std::vector<std::thread> threads;
    threads.push_back(repeat([this] { index.maintain(); }));
    threads.push_back(repeat([this] { load(index, logouts(added_ / 2, added_ / 2 + 1)); }));
    threads.push_back(repeat([this] { read(); }));
    threads.push_back(repeat([this] { std::thread([this] { read(); }).join(); }));
    for (std::int64_t user = 2; user <= users; ++user) {
      logOut(std::to_string(user), user);
      added_ = user;
      if (user % 256 == 0) vouch(user - window);
      while (reads_ < user / 32) std::this_thread::yield();
    }
    for (std::thread& thread : threads) thread.join();
    return wrong_;
  }

 private:
  static constexpr std::int64_t users = 30'000;
  static constexpr std::int64_t window = 4000;

  std::thread repeat(std::function<void()> step) {
    return std::thread([this, step = std::move(step)] {
      while (added_ < users || reads_ < users / 32) {
        step();
        std::this_thread::yield();
      }
    });
  }

  void read() {
    for (std::int64_t age = 0; age < 2 * window; age += 97) {
      const std::int64_t user = std::max<std::int64_t>(added_ - age, 1);
      const Result<bool> revoked = index.isRevoked(std::to_string(user), Stamp(user));
      const bool right = revoked.ok() ? *revoked : user <= added_ - window;
      if (!right || *index.isRevoked("nobody", Stamp(users))) ++wrong_;
    }
    ++reads_;
  }

  std::atomic<std::int64_t> added_ = 1;
  std::atomic<std::int64_t> reads_ = 0;
  std::atomic<std::size_t> wrong_ = 0;
};

TEST_CASE("Readers miss nothing while the index is merged, loaded and pruned") {
  CHECK(Race().wrongAnswers() == 0);
}

TEST_CASE("Readers fence for themselves where membarrier is refused") {
  CHECK(holdsInChild([] {
    hazard::prepare();
    if (!refuseMembarrier()) return false;
    while (!hazard::objectsInUse()) std::this_thread::yield();
    return hazard::readers_fence && Race().wrongAnswers() == 0;
  }));
}

TEST_CASE_METHOD(IndexFixture, "No lookup allocates, not even a thread's first or a failed one") {
  load(index, logouts(0, 1000));
  logOut("alice", 100);
  const std::array<std::string_view, 2> groups{"acme", "initech"};
  const std::string too_long(5000, 'x');
  std::size_t counted = 1;
  std::array<bool, 7> right{};
  std::thread([&] {
    const std::size_t before = allocations;
    right[0] = !index.isRevoked("bob", Stamp(100)).ok();
    vouch(10);
    right[1] = *index.isRevoked("alice", Stamp(100));
    right[2] = *index.isRevoked("500", Stamp(100));
    right[3] = *index.verdict({"bob", groups, "phone", Stamp(100)}) == Verdict::valid;
    right[4] = !index.isRevoked("bob", Stamp(1)).ok();
    right[5] = !index.isRevoked("", Stamp(100)).ok();
    right[6] = !index.isRevoked(too_long, Stamp(100)).ok();
    counted = allocations - before;
  }).join();
  CHECK(counted == 0);
  CHECK(std::ranges::count(right, false) == 0);
}

TEST_CASE_METHOD(IndexFixture, "The memory of old snapshots goes back to the system") {
  load(index, logouts(0, 100'000));
  const std::size_t before = mappedBytes();
  for (int merge = 0; merge < 20; ++merge) {
    CHECK(index.knownVerdict({.uid = "1"}) == Verdict::logged_out);
    load(index, {});
  }
  CHECK(mappedBytes() < before + 5 * index.bytes());
}

TEST_CASE("Every reader has a slot of its own, which a later thread reuses") {
  constexpr std::size_t readers = 300;
  hazard::prepare();
  int object = 0;
  const std::atomic<int*> published = &object;
  std::set<const hazard::Slot*> slots;
  for (int wave = 0; wave < 2; ++wave) {
    std::latch reading(readers);
    std::latch done(1);
    std::vector<const hazard::Slot*> taken(readers);
    std::vector<std::thread> threads;
    threads.reserve(readers);
    for (const hazard::Slot*& slot : taken) {
      threads.emplace_back([&] {
        const hazard::Guard guard(published);
        slot = hazard::own_slot;
        reading.count_down();
        done.wait();
      });
    }
    reading.wait();
    CHECK(hazard::objectsInUse() == std::vector<const void*>(readers, &object));
    CHECK(holdsInChild([] { return hazard::objectsInUse() == std::vector<const void*>(); }));
    done.count_down();
    for (std::thread& thread : threads) thread.join();
    slots.insert(taken.begin(), taken.end());
  }
  CHECK(hazard::objectsInUse() == std::vector<const void*>());
  CHECK(slots.size() == readers);
}

TEST_CASE_METHOD(IndexFixture, "The child of a fork goes on with the index and with free locks") {
  logOut("alice", 100);
  vouch(0);
  ForkSafeMutex mutex;
  const std::lock_guard held(mutex.get());
  CHECK(holdsInChild([&] {
    logOut("bob", 100);
    load(index, logouts(0, 10));
    return mutex.get().try_lock() && *index.isRevoked("alice", Stamp(100)) &&
           *index.isRevoked("bob", Stamp(100)) && !*index.isRevoked("carol", Stamp(100));
  }));
  CHECK_FALSE(*index.isRevoked("bob", Stamp(100)));
}

}  // namespace
}  // namespace lanyard::index
