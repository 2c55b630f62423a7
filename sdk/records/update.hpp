#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/bounds.hpp"
#include "lanyard/records.hpp"
#include "pool/request.hpp"

namespace lanyard::records {

/// One step of update.lua, which explains the letters.
struct Step {
  enum class Kind : char {
    expect_record = 'R',
    expect_present = 'P',
    expect_absent = 'A',
    expect_value = 'V',
    set = 's',
    remove = 'd',
    remove_record = 'x',
    get = 'g',
  };

  Kind kind;
  std::string_view key{};
  std::string_view value{};
};

/// Conditions, then sets, then removals, with only the last change to each key. In that order a
/// record never loses its TTL by being empty for a moment. The steps borrow from `changes`.
std::vector<Step> stepsOf(const Changes& changes);

void checkRecordId(Bounds& bounds, RecordId record);

/// Checks the arguments, and makes the call to update.lua.
Result<pool::Request> updateRequest(std::string_view key_prefix, RecordId record,
                                    std::span<const Step> steps, Ttl ttl);

}  // namespace lanyard::records
