#include "base/text.hpp"
#include "cli/command.hpp"
#include "lanyard/limits.hpp"
#include "options/duration.hpp"
#include "options/file.hpp"
#include "options/spelling.hpp"

namespace lanyard::cli {
namespace {

Key keyOf(const Invocation& given) {
  return {given.one("UID"), given.one("SERVICE"), given.one("KEY")};
}

Result<Ttl> ttlOf(const Invocation& given) {
  if (!given.has("--ttl")) return Ttl();
  const std::string& text = given.one("--ttl");
  const Ttl ttl = options::canonical(text) == "permanent" ? permanent : parseDuration(text);
  if (ttl && ttl->count() > 0) return ttl;
  return badUsage(
      "--ttl must be permanent or a positive duration with a unit, such as 30m, not \"" +
      printable(text) + '"');
}

Result<std::string> valueOf(const Invocation& given) {
  if (given.has("VALUE")) return given.one("VALUE");
  return options::readStream(stdin, "standard input", limits::value_bytes);
}

Answer absent() {
  return {.exit = Exit::negative, .remark = "the key has no value"};
}

Result<Answer> answer(const Result<bool>& found) {
  if (!found.ok()) return found.error();
  return *found ? Answer() : absent();
}

Result<Answer> answer(const Result<void>& written) {
  if (!written.ok()) return written.error();
  return Answer();
}

Result<Answer> get(const Invocation& given) {
  const auto client = given.connect();
  if (!client.ok()) return client.error();
  auto found = client->get(keyOf(given));
  if (!found.ok()) return found.error();
  auto& value = *found;
  if (!value) return absent();
  return Answer{.output = std::move(*value) + (given.has("--raw") ? "" : "\n")};
}

template <auto method>
Result<Answer> write(const Invocation& given) {
  const auto ttl = ttlOf(given);
  if (!ttl.ok()) return ttl.error();
  const auto client = given.connect();
  if (!client.ok()) return client.error();
  const auto value = valueOf(given);
  if (!value.ok()) return value.error();
  return answer(std::invoke(method, *client, keyOf(given), *value, *ttl));
}

Result<Answer> remove(const Invocation& given) {
  const auto client = given.connect();
  if (!client.ok()) return client.error();
  return answer(client->remove(keyOf(given)));
}

}  // namespace

std::vector<Command> recordCommands() {
  const Parameter uid{"UID", "The user"};
  const Parameter service{"SERVICE", "The service that the record belongs to"};
  const Parameter key{"KEY", "The key within the record"};
  const Parameter value{"VALUE", "Standard input if left out. Put -- first if it starts with -",
                        Times::at_most_once};
  const Parameter ttl{"--ttl", "The whole record's new lifetime, such as 30m, or permanent",
                      Times::at_most_once, "DURATION"};
  const Parameter raw{"--raw", "Add no newline", Times::any};
  return {
      {"get", "Print a key's value", {uid, service, key, raw}, get},
      {"set", "Set a key", {uid, service, key, value, ttl}, write<&Client::set>},
      {"replace",
       "Set a key only if it has a value",
       {uid, service, key, value, ttl},
       write<&Client::replace>},
      {"remove", "Remove a key", {uid, service, key}, remove},
  };
}

}  // namespace lanyard::cli
