#include "chunks/writer.hpp"

#include "base/bounds.hpp"
#include "base/random.hpp"
#include "chunks/fetch.hpp"
#include "chunks/key.hpp"
#include "chunks/window.hpp"

namespace lanyard::chunks {

Error keptChanging(const objects::ObjectStore& store, const std::string& name) {
  return {ErrorCode::unavailable, store.locate(name) + " changed before each of " +
                                      std::to_string(most_lost_races) +
                                      " attempts to write it; set the option election"};
}

Result<std::optional<Chunk>> Writer::read(Stamp window, const std::string& known_version) {
  auto stored = fetchChunk(store_, window, key_, known_version);
  if (!stored.ok()) return stored.error();
  if (stored->unchanged()) return std::optional<Chunk>();
  if (holds(window)) current_.reset();
  seen_[window] = {stored->version,
                   {stored->value ? stored->value->extent() : Extent(), stored->flaw}};
  return std::move(stored->value);
}

Result<Writer::Finding> Writer::examine(Stamp window) {
  if (const auto chunk = read(window, seen_[window].version); !chunk.ok()) return chunk.error();
  return seen_[window].finding;
}

Result<Writer::Finding> Writer::grow(Stamp window, std::span<const index::Entry> entries,
                                     std::optional<Extent> least) {
  const std::string name = chunkName(window);
  for (int races = 0; races < most_lost_races; ++races, ++lost_races_) {
    if (!holds(window) || (least && !current_->extent().covers(*least))) {
      auto chunk = read(window, {});
      if (!chunk.ok()) return chunk.error();
      current_ = *std::move(chunk);
    }
    Seen& seen = seen_[window];
    if (least) {
      auto flaw =
          current_ ? shortfall(store_, window, current_->extent(), *least) : seen.finding.flaw;
      if (flaw) return Finding{.flaw = std::move(flaw)};
    }

    Chunk grown = current_ ? current_->with(entries)
                           : Chunk(window, fingerprintOf(key_), randomNumber()).with(entries);
    if (current_ && grown.extent() == current_->extent()) return seen.finding;
    Bounds bounds;
    bounds.atMost(store_.locate(name), grown.extent().count, Chunk::most_records, "records");
    if (const auto& error = bounds.error()) return *error;

    current_.reset();
    const auto version = store_.put(name, grown.bytes(), seen.version);
    if (!version.ok()) return version.error();
    if (!*version) continue;
    seen = {**version, {grown.extent()}};
    current_ = std::move(grown);
    return seen.finding;
  }
  return keptChanging(store_, name);
}

void Writer::keepOnly(const std::map<Stamp, Extent>& windows) {
  std::erase_if(seen_, [&windows](const auto& seen) { return !windows.contains(seen.first); });
  if (current_ && !windows.contains(current_->window())) current_.reset();
}

}  // namespace lanyard::chunks
