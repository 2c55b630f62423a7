#include <algorithm>
#include <array>
#include <iterator>

#include "base/text.hpp"
#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

constexpr std::uint64_t highest = std::numeric_limits<std::uint64_t>::max();
constexpr StreamId highest_id{highest, highest};

StreamId readId(std::string_view word, std::uint64_t missing_sequence = 0) {
  const std::size_t dash = word.find('-');
  const auto time = parseNumber<std::uint64_t>(word.substr(0, dash));
  const auto sequence = dash == std::string_view::npos
                            ? missing_sequence
                            : parseNumber<std::uint64_t>(word.substr(dash + 1));
  if (!time || !sequence) throw Refusal("ERR not a stream id: " + printable(word));
  return {*time, *sequence};
}

std::string formatId(StreamId id) {
  return std::to_string(id.time) + '-' + std::to_string(id.sequence);
}

StreamId following(StreamId id) {
  if (id == highest_id) throw Refusal("ERR there is no higher stream id");
  return id.sequence == highest ? StreamId{id.time + 1, 0} : StreamId{id.time, id.sequence + 1};
}

StreamId preceding(StreamId id) {
  if (id == StreamId{}) throw Refusal("ERR there is no lower stream id");
  return id.sequence == 0 ? StreamId{id.time - 1, highest} : StreamId{id.time, id.sequence - 1};
}

StreamId readBound(std::string_view word, bool is_end) {
  if (word == "-") return {};
  if (word == "+") return highest_id;
  const bool open = word.starts_with('(');
  const StreamId id = readId(word.substr(open ? 1 : 0), is_end ? highest : 0);
  if (!open) return id;
  return is_end ? preceding(id) : following(id);
}

std::size_t readCount(std::string_view word) {
  return static_cast<std::size_t>(std::max<std::int64_t>(readInteger(word), 0));
}

template <typename Iterator>
void appendEntries(std::string& out, Iterator first, Iterator last, std::size_t most) {
  std::size_t count = 0;
  for (auto entry = first; entry != last && count < most; ++entry) ++count;
  resp::appendArray(out, count);
  for (; count > 0; --count, ++first) {
    resp::appendArray(out, 2);
    resp::appendBulk(out, formatId(first->first));
    out += first->second;
  }
}

void xadd(Call& call) {
  const bool automatic = call.words[2] == "*";
  StreamId id = automatic ? StreamId{static_cast<std::uint64_t>(call.now().count()), 0}
                          : readId(call.words[2]);
  const Words fields = call.words.subspan(3);
  if (fields.size() % 2 != 0) refuseWordCount();
  if (id == StreamId{}) throw Refusal("ERR the id must be above 0-0");
  auto& stream = call.findOrAdd<Stream>(call.words[1]);
  if (automatic) id = std::max(id, following(stream.lastId()));
  if (id <= stream.lastId()) throw Refusal("ERR the id must be above the stream's last");

  std::string encoded;
  resp::appendArray(encoded, fields.size());
  for (const auto field : fields) resp::appendBulk(encoded, field);
  stream.add(id, std::move(encoded));
  call.store.signalReaders();
  resp::appendBulk(call.out, formatId(id));
}

void xlen(Call& call) {
  appendInteger(call.out, call.findOrEmpty<Stream>(call.words[1]).entries().size());
}

void xdel(Call& call) {
  std::size_t removed = 0;
  if (auto* stream = call.find<Stream>(call.words[1])) {
    std::vector<StreamId> ids;
    for (const auto word : call.words.subspan(2)) ids.push_back(readId(word));
    for (const StreamId id : ids) removed += stream->erase(id) ? 1U : 0U;
  }
  appendInteger(call.out, removed);
}

void range(Call& call, bool reverse) {
  const StreamId start = readBound(call.words[reverse ? 3 : 2], false);
  const StreamId end = readBound(call.words[reverse ? 2 : 3], true);
  std::size_t most = any_number;
  for (Words rest = call.words.subspan(4); !rest.empty(); rest = rest.subspan(2)) {
    if (rest.size() < 2 || upperCase(rest[0]) != "COUNT") refuseSyntax();
    most = readCount(rest[1]);
  }
  const auto* stream = call.find<Stream>(call.words[1]);
  if (stream == nullptr) return resp::appendArray(call.out, 0);
  const auto first = stream->entries().lower_bound(start);
  const auto last = start > end ? first : stream->entries().upper_bound(end);
  if (most == 0) {
    call.out += null_array_reply;
  } else if (reverse) {
    appendEntries(call.out, std::reverse_iterator(last), std::reverse_iterator(first), most);
  } else {
    appendEntries(call.out, first, last, most);
  }
}

struct ReadOptions {
  explicit ReadOptions(Words words) {
    for (; words.size() >= 2 && keys.empty(); words = words.subspan(2)) {
      const std::string option = upperCase(words[0]);
      if (option == "COUNT") {
        const std::size_t count = readCount(words[1]);
        most = count == 0 ? any_number : count;
      } else if (option == "BLOCK") {
        timeout = readTimeout(words[1]);
      } else if (option == "STREAMS" && words.size() % 2 == 1) {
        keys = words.subspan(1, words.size() / 2);
      } else {
        refuseSyntax();
      }
    }
    if (keys.empty()) refuseSyntax();
  }

  std::size_t most = any_number;
  std::optional<std::chrono::milliseconds> timeout;
  Words keys;
};

void xread(Call& call) {
  const ReadOptions options(call.words.subspan(1));
  if (options.timeout && call.caller != Caller::connection) {
    throw Refusal("ERR a script may not block");
  }
  std::vector<std::string> retry(call.words.begin(), call.words.end());
  auto cursor = retry.end() - std::ssize(options.keys);
  std::string found;
  std::size_t streams_found = 0;
  for (const auto key : options.keys) {
    const auto& stream = call.findOrEmpty<Stream>(key);
    // To a retry, `$` must still mean what was last when the read began.
    if (*cursor == "$") *cursor = formatId(stream.lastId());
    const auto first = stream.entries().upper_bound(readId(*cursor++));
    if (first == stream.entries().end()) continue;
    ++streams_found;
    resp::appendArray(found, 2);
    resp::appendBulk(found, key);
    appendEntries(found, first, stream.entries().end(), options.most);
  }
  if (streams_found > 0) {
    resp::appendArray(call.out, streams_found);
    call.out += found;
  } else if (options.timeout) {
    call.blocked = Blocked{std::move(retry), *options.timeout, null_array_reply};
  } else {
    call.out += null_array_reply;
  }
}

void xtrim(Call& call) {
  if (upperCase(call.words[2]) != "MINID") refuseSyntax();
  Words rest = call.words.subspan(3);
  const bool approximate = rest[0] == "~";
  if (rest.size() > 1 && (approximate || rest[0] == "=")) rest = rest.subspan(1);
  const StreamId least = readId(rest[0]);

  std::size_t limit = 100 * Stream::block_size;
  if (rest.size() > 1) {
    if (!approximate || rest.size() != 3 || upperCase(rest[1]) != "LIMIT") refuseSyntax();
    const std::int64_t given = readInteger(rest[2]);
    if (given < 0) throw Refusal("ERR the limit is negative");
    limit = given == 0 ? any_number : static_cast<std::size_t>(given);
  }
  auto* stream = call.find<Stream>(call.words[1]);
  if (stream == nullptr) return appendInteger(call.out, 0);
  appendInteger(call.out, approximate ? stream->trimBlocks(least, limit) : stream->trim(least));
}

constexpr auto commands = std::to_array<Command>({
    {"XADD", 5, any_number, Access::write, xadd},
    {"XDEL", 3, any_number, Access::write, xdel},
    {"XLEN", 2, 2, Access::read, xlen},
    {"XRANGE", 4, any_number, Access::read, [](Call& call) { range(call, false); }},
    {"XREAD", 4, any_number, Access::read, xread},
    {"XREVRANGE", 4, any_number, Access::read, [](Call& call) { range(call, true); }},
    {"XTRIM", 4, any_number, Access::write, xtrim},
});

}  // namespace

std::span<const Command> streamCommands() {
  return commands;
}

}  // namespace lanyard::mock
