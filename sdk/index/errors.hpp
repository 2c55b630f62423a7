#pragma once

#include "lanyard/result.hpp"

namespace lanyard::index {

/// The ways in which a lookup fails.
struct LookupErrors {
  Error empty_uid;
  Error long_id;
  Error stale;
  Error needs_verify;
};

/// Allocates on the first call only. The errors are never destroyed, so that a thread can still
/// look up while the process exits.
const LookupErrors& lookupErrors();

}  // namespace lanyard::index
