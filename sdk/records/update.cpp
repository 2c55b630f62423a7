#include "records/update.hpp"

#include <algorithm>
#include <unordered_map>

#include "lanyard/limits.hpp"
#include "lua/update.hpp"
#include "lua/update_without_growth.hpp"
#include "records/user_keys.hpp"

namespace lanyard::records {
namespace {

using Kind = Step::Kind;

// Larger updates gain nothing from sharing a script call.
constexpr std::size_t largest_shared_bytes = 4096;
constexpr std::size_t most_shared_steps = 16;
constexpr std::size_t framing_per_step = 32;
constexpr std::size_t usual_keys_bytes = 192;

bool hasKey(Kind kind) {
  return kind != Kind::expect_record && kind != Kind::remove_record;
}

bool hasValue(Kind kind) {
  return kind == Kind::set || kind == Kind::expect_value;
}

void checkTtl(Bounds& bounds, Ttl ttl) {
  if (!ttl || *ttl == permanent) return;
  if (ttl->count() <= 0) {
    bounds.refuse(ErrorCode::invalid_argument,
                  "the TTL is " + std::to_string(ttl->count()) + "ms, and must be at least 1ms");
  } else if (*ttl > limits::ttl) {
    bounds.refuse(ErrorCode::too_large, "the TTL is over " + std::to_string(limits::ttl.count()) +
                                            " years; for none, use lanyard::permanent");
  }
}

}  // namespace

std::vector<Step> stepsOf(const Changes& changes) {
  using Action = Changes::Action;
  std::vector<Step> steps;
  std::unordered_map<std::string_view, const Changes::Step*> last_change;
  for (const Changes::Step& step : changes.steps()) {
    if (step.action == Action::set || step.action == Action::remove) {
      last_change[step.key] = &step;
    } else {
      const Kind kind = step.action == Action::expect_value    ? Kind::expect_value
                        : step.action == Action::expect_absent ? Kind::expect_absent
                                                               : Kind::expect_record;
      steps.push_back({kind, step.key, step.value});
    }
  }
  for (const Action action : {Action::set, Action::remove}) {
    for (const Changes::Step& step : changes.steps()) {
      if (step.action != action || last_change[step.key] != &step) continue;
      steps.push_back({action == Action::set ? Kind::set : Kind::remove, step.key, step.value});
    }
  }
  return steps;
}

void checkRecordId(Bounds& bounds, RecordId record) {
  bounds.id("the uid", record.uid).atMost("the service", record.service.size(), limits::id_bytes);
}

Result<pool::Request> updateRequest(std::string_view key_prefix, RecordId record,
                                    std::span<const Step> steps, Ttl ttl) {
  Bounds bounds;
  checkRecordId(bounds, record);
  checkTtl(bounds, ttl);
  bounds.atMost("the update", steps.size(), limits::batch_items, "changes");
  std::string letters;
  std::size_t size = 0;
  for (const Step& step : steps) {
    bounds.atMost("the key", step.key.size(), limits::key_bytes)
        .atMost("the value", step.value.size(), limits::value_bytes);
    letters += static_cast<char>(step.kind);
    size += step.key.size() + step.value.size();
  }
  if (const auto& error = bounds.atMost("the update", size, limits::call_bytes).error()) {
    return *error;
  }

  // Removing a session must work even when the store is out of memory.
  const bool grows = letters.find(static_cast<char>(Kind::set)) != std::string::npos;
  const UserKeys keys(key_prefix, record.uid);
  pool::Request request =
      keys.request(pool::Access::write_once, grows ? &lua::update : &lua::update_without_growth);
  request.words.reserve(usual_keys_bytes + size + steps.size() * framing_per_step);
  keys.addRecord(request, record.service);
  keys.addServices(request);
  request.endKeys();
  request.addWord(record.service);
  if (ttl) {
    request.addNumber(*ttl == permanent ? 0 : ttl->count());
  } else {
    request.addWord("");
  }
  request.addWord(letters);
  for (const Step& step : steps) {
    if (hasKey(step.kind)) request.addWord(step.key);
    if (hasValue(step.kind)) request.addWord(step.value);
  }
  request.shareable = size <= largest_shared_bytes &&
                      !letters.ends_with(static_cast<char>(Kind::get)) &&
                      steps.size() <= most_shared_steps;
  return request;
}

}  // namespace lanyard::records
