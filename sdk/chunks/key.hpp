#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "chunks/head.hpp"
#include "journal/journal.hpp"
#include "objects/object_store.hpp"

/// The digest key is also what ties a set of chunks to one journal, which keeps a copy of it.
namespace lanyard::chunks {

std::uint64_t fingerprintOf(index::DigestKey key);

/// Of a text that says where a journal is. It decides only whether a journal without a key is
/// head's own, restored from before it had one, or a stranger.
std::uint64_t originOf(std::string_view journal_address);

/// The journal's key, which must be head's if there is a head. A journal that has none is given
/// `agreed_before`, or head's if it is at head's origin, or else a random one.
Result<index::DigestKey> agreeOnKey(journal::Journal& journal, std::uint64_t origin,
                                    const objects::ObjectStore& store,
                                    const std::optional<Head>& head,
                                    std::optional<index::DigestKey> agreed_before = {});

/// The error for an object that is under another key.
Error foreign(const objects::ObjectStore& store, const std::string& name);

}  // namespace lanyard::chunks
