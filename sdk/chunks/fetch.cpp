#include "chunks/fetch.hpp"

#include "chunks/envelope.hpp"
#include "chunks/key.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {
namespace {

using objects::Fetched;
using objects::ObjectStore;

Error naming(const ObjectStore& store, const std::string& name, const Error& error) {
  return {error.code, store.locate(name) + " " + error.message};
}

template <typename Object>
Result<Stored<Object>> fetch(ObjectStore& store, const std::string& name,
                             const std::string& known_version) {
  auto fetched = store.get(name, known_version, Object::most_bytes);
  if (!fetched.ok()) return fetched.error();
  Stored<Object> stored{
      .version = fetched->version, .bytes = fetched->bytes.size(), .age = fetched->age};
  if (fetched->status == Fetched::Status::unchanged) {
    stored.version = known_version;
  } else if (fetched->status == Fetched::Status::missing) {
    stored.version.clear();
    stored.flaw = naming(store, name, {ErrorCode::unavailable, "is missing"});
  } else if (fetched->oversized) {
    const std::string limit = std::to_string(Object::most_bytes);
    stored.flaw = naming(store, name, corrupt("it is over the limit of " + limit + " bytes"));
  } else {
    const bool newer = isNewer(fetched->bytes, Object::magic);
    auto decoded = Object::decode(std::move(fetched->bytes));
    if (newer) return naming(store, name, decoded.error());
    if (decoded.ok()) {
      stored.value = *std::move(decoded);
    } else {
      stored.flaw = naming(store, name, decoded.error());
    }
  }
  return stored;
}

}  // namespace

Result<Stored<Head>> fetchHead(ObjectStore& store, const std::string& known_version) {
  return fetch<Head>(store, Head::name, known_version);
}

Result<Stored<Chunk>> fetchChunk(ObjectStore& store, Stamp window, index::DigestKey key,
                                 const std::string& known_version) {
  const std::string name = chunkName(window);
  auto stored = fetch<Chunk>(store, name, known_version);
  if (!stored.ok() || !stored->value) return stored;
  if (stored->value->keyFingerprint() != fingerprintOf(key)) return foreign(store, name);
  if (stored->value->window() != window) {
    stored->value.reset();
    stored->flaw = naming(store, name, corrupt("it holds another window than its name says"));
  }
  return stored;
}

std::optional<Error> shortfall(const ObjectStore& store, Stamp window, Extent found, Extent least) {
  if (found.covers(least)) return std::nullopt;
  const std::string why = found.lineage != least.lineage
                              ? "has been replaced since head listed it"
                              : "is short: it has " + std::to_string(found.count) +
                                    " records, and head lists " + std::to_string(least.count);
  return naming(store, chunkName(window), {ErrorCode::protocol, why});
}

}  // namespace lanyard::chunks
