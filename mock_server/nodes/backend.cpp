#include "nodes/backend.hpp"

#include <utility>

#include "commands/table.hpp"

namespace lanyard::mock {

std::optional<Blocked> Backend::apply(std::size_t node, Session& session, Words words,
                                      std::string& out) {
  Call call{config, store, processes[node], session, words, out};
  execute(call);
  return std::move(call.blocked);
}

std::optional<Fault> Backend::admit(std::size_t node, std::uint64_t connection, Words words) {
  if (config.log_requests) log.add(node, connection, words);
  if (faults.size() == 0) return std::nullopt;
  const bool by_digest = words.size() > 1 && upperCase(words[0]) == "EVALSHA";
  if (by_digest && !processes[node].interpreter.has(words[1])) return std::nullopt;
  return faults.take(node, words);
}

std::vector<std::string> Backend::releaseHeld() {
  std::vector<std::string> replies;
  for (HeldRequest& request : std::exchange(held, {})) {
    const std::vector<std::string_view> words(request.words.begin(), request.words.end());
    std::string& reply = replies.emplace_back();
    if (const auto blocked = apply(request.node, request.session, words, reply)) {
      reply = blocked->timeout_reply;
    }
  }
  return replies;
}

}  // namespace lanyard::mock
