#include "chunks/inspect.hpp"

#include "chunks/fetch.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {
namespace {

ChunkStatus statusOf(objects::ObjectStore& store, index::DigestKey key, Stamp window,
                     Extent least) {
  ChunkStatus status{.name = chunkName(window), .window_start = window, .least_count = least.count};
  const auto stored = fetchChunk(store, window, key, {});
  if (!stored.ok()) {
    status.problem = stored.error();
    return status;
  }
  status.bytes = stored->bytes;
  status.problem = stored->flaw;
  if (const auto& chunk = stored->value) {
    status.count = chunk->extent().count;
    status.problem = shortfall(store, window, chunk->extent(), least);
  }
  return status;
}

}  // namespace

Result<Inspection> inspect(objects::ObjectStore& store) {
  // Before head, so that a chunk that is published meanwhile is not called a stray.
  const auto names = store.list();
  if (!names.ok()) return names.error();
  const auto stored = fetchHead(store, {});
  if (!stored.ok()) return stored.error();
  if (stored->flaw) return *stored->flaw;
  const Head& head = stored->value.value();

  Inspection inspection{head.complete_after, head.complete_until};
  for (const auto& [window, least] : head.chunks) {
    inspection.chunks.push_back(statusOf(store, head.key, window, least));
  }
  for (const std::string& name : *names) {
    const auto window = windowNamed(name);
    if (name != Head::name && !(window && head.chunks.contains(*window))) {
      inspection.strays.push_back(name);
    }
  }
  return inspection;
}

}  // namespace lanyard::chunks
