#include "index/index.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "index/errors.hpp"
#include "index/hazard.hpp"
#include "index/view.hpp"

namespace lanyard::index {
namespace {

/// A merge rewrites everything, so it waits until it adds or drops one record in this many.
constexpr std::size_t merge_ratio = 16;
constexpr std::size_t least_merge_records = 1024;
/// After this many calls to maintain() with nothing added, the index is at rest.
constexpr unsigned calls_until_rest = 3;
constexpr std::size_t bytes_per_record_at_rest = 19;
/// The most entries added in one hold of the lock, so that a large page does not delay a revoke.
constexpr std::size_t entries_per_hold = 256;

bool knows(const View& view, const Entry& entry) {
  if (!view.filter.mayContain(entry.digest)) return false;
  bool known = false;
  view.find(entry.digest, [&](const Entry& held) {
    known = known || (held.sameSubject(entry) && held.stamp() >= entry.stamp());
  });
  return known;
}

/// A lookup that passes the filter reads every overlay, so they grow fast enough to stay few.
std::size_t nextOverlaySlots(const View& view) {
  constexpr std::size_t records_per_slot = 64;
  return std::max(2 * view.overlays.back()->slots(),
                  std::bit_floor(view.snapshot->size() / records_per_slot));
}

std::size_t countBehind(const View& view, Stamp horizon) {
  std::size_t behind = view.snapshot->countBehind(horizon);
  for (const auto& overlay : view.overlays) {
    if (overlay->newest() <= horizon) behind += overlay->size();
  }
  return behind;
}

}  // namespace

Index::Index(DigestKey key) : digester_(key) {
  hazard::prepare();
  lookupErrors();  // So that no lookup is the first to ask.
  auto view = std::make_unique<View>(Filter(0), std::make_shared<Snapshot>());
  view->overlays.push_back(std::make_shared<Overlay>(Overlay::least_slots));
  view_ = view.release();
}

Index::~Index() {
  retire(view_.load());
  for (View* view = retired_.load(); view != nullptr;)
    delete std::exchange(view, view->next_retired);
}

void Index::add(std::span<const Entry> entries) {
  while (!entries.empty()) {
    const auto part = entries.first(std::min(entries.size(), entries_per_hold));
    entries = entries.subspan(part.size());
    const std::lock_guard lock(write_mutex_.get());
    for (const Entry& entry : part) insert(entry);
  }
}

void Index::insert(const Entry& entry) {
  if (knows(*view_.load(), entry)) return;
  if (view_.load()->overlays.back()->full()) appendOverlay(nextOverlaySlots(*view_.load()));
  const View& view = *view_.load();
  view.overlays.back()->insert(entry);
  view.filter.insert(entry.digest);
  quiet_calls_ = 0;
}

void Index::appendOverlay(std::size_t slots) {
  const View& current = *view_.load();
  auto view = std::make_unique<View>(current.filter, current.snapshot);
  view->overlays = current.overlays;
  view->overlays.push_back(std::make_shared<Overlay>(slots));
  publish(std::move(view));
}

void Index::publish(std::unique_ptr<View> view) noexcept {
  view->setHorizon(complete_after_);
  view->freshness.copy(view_.load()->freshness);
  retire(view_.exchange(view.release()));
}

void Index::retire(View* view) noexcept {
  view->next_retired = retired_.load();
  retired_.store(view);
}

void Index::maintain() {
  {
    const std::lock_guard lock(write_mutex_.get());
    view_.load()->freshness.review();
  }
  const std::unique_lock merging(merge_mutex_.get(), std::try_to_lock);
  if (!merging.owns_lock()) return;
  if (mergeIsDue()) {
    Sorter added;
    merge(added);
  }
  freeRetired();
}

bool Index::mergeIsDue() {
  const std::lock_guard lock(write_mutex_.get());
  const View& view = *view_.load();
  const std::size_t records = view.records();
  const std::size_t recent = records - view.snapshot->size();
  quiet_calls_ = std::min(quiet_calls_ + 1, calls_until_rest + 1);

  if (recent >= std::max(records / merge_ratio, least_merge_records)) return true;
  if (countBehind(view, horizon_) > records / merge_ratio) return true;
  // A merge saves nothing while there is only the first and smallest overlay.
  return quiet_calls_ > calls_until_rest && view.overlays.size() > 1 &&
         view.bytes() > records * bytes_per_record_at_rest;
}

void Index::merge(Sorter& added) {
  std::unique_lock lock(write_mutex_.get());
  // Retired by the next line, but not freed while merge_mutex_ is held.
  const View& sealed = *view_.load();
  appendOverlay(Overlay::least_slots);
  const Stamp horizon = horizon_;
  lock.unlock();

  for (const auto& overlay : sealed.overlays) {
    overlay->forEach([&added](const Entry& entry) { added.add(entry); });
  }
  const auto snapshot = std::make_shared<Snapshot>(*sealed.snapshot, added, horizon);
  auto view = std::make_unique<View>(Filter(snapshot->size()), snapshot);
  const auto admit = [filter = view->filter](const Entry& entry) { filter.insert(entry.digest); };
  std::ranges::for_each(*snapshot, admit);

  // Only what arrived during the merge is handled under the lock.
  lock.lock();
  const auto& overlays = view_.load()->overlays;
  view->overlays.assign(overlays.begin() + std::ssize(sealed.overlays), overlays.end());
  for (const auto& overlay : view->overlays) overlay->forEach(admit);
  publish(std::move(view));
}

void Index::freeRetired() {
  // New views are linked in at the head, and only this function unlinks any.
  const View* const newest = retired_.load();
  if (newest == nullptr) return;
  const auto in_use = hazard::objectsInUse();
  if (!in_use) return;

  std::unique_lock lock(write_mutex_.get());
  View* view = retired_.exchange(nullptr);
  while (view != newest) retire(std::exchange(view, view->next_retired));
  lock.unlock();

  while (view != nullptr) {
    View* const candidate = std::exchange(view, view->next_retired);
    if (std::ranges::find(*in_use, candidate) == in_use->end()) {
      delete candidate;
    } else {
      const std::lock_guard relock(write_mutex_.get());
      retire(candidate);
    }
  }
}

void Index::markComplete(std::chrono::steady_clock::time_point fresh_until, Stamp horizon,
                         Stamp gap_until) {
  const std::lock_guard lock(write_mutex_.get());
  horizon_ = horizon;
  complete_after_ = std::max(horizon, gap_until);
  // In this order, so that nobody judges by the new deadline and the old horizon.
  view_.load()->setHorizon(complete_after_);
  view_.load()->freshness.extend(fresh_until);
}

void Index::markStale() {
  const std::lock_guard lock(write_mutex_.get());
  view_.load()->freshness.end();
}

std::size_t Index::records() const {
  const std::lock_guard lock(write_mutex_.get());
  return view_.load()->records();
}

std::size_t Index::bytes() const {
  const std::lock_guard lock(write_mutex_.get());
  return view_.load()->bytes();
}

void Loader::add(std::span<const Entry> entries) {
  for (const Entry& entry : entries) collected_.add(entry);
}

void Loader::finish() {
  const std::lock_guard merging(index_.merge_mutex_.get());
  index_.merge(collected_);
  index_.freeRetired();
}

}  // namespace lanyard::index
