#include <algorithm>
#include <array>

#include "commands/glob.hpp"
#include "commands/table.hpp"

namespace lanyard::mock {
namespace {

using std::chrono::milliseconds;

/// `base` plus `amount` times `unit`.
milliseconds expiryAt(milliseconds base, std::int64_t amount, milliseconds unit) {
  if (amount > (milliseconds::max() - base) / unit) throw Refusal("ERR the expiry is too late");
  return base + amount * unit;
}

void get(Call& call) {
  if (const auto* value = call.find<std::string>(call.words[1])) {
    resp::appendBulk(call.out, *value);
  } else {
    call.out += null_reply;
  }
}

struct SetOptions {
  std::string condition;  // NX or XX
  std::string lifetime;   // EX, PX, EXAT, PXAT or KEEPTTL
  std::string_view amount;
  bool get = false;
};

SetOptions readSetOptions(Words words) {
  SetOptions options;
  const auto choose = [](std::string& choice, const std::string& word) {
    if (!choice.empty() && choice != word) refuseSyntax();
    choice = word;
  };
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = upperCase(words[at]);
    const bool timed = word == "EX" || word == "PX" || word == "EXAT" || word == "PXAT";
    if (word == "NX" || word == "XX") {
      choose(options.condition, word);
    } else if (word == "GET") {
      options.get = true;
    } else if (word == "KEEPTTL" || (timed && at + 1 < words.size())) {
      choose(options.lifetime, word);
      if (timed) options.amount = words[++at];
    } else {
      refuseSyntax();
    }
  }
  return options;
}

Expiry readSetExpiry(const SetOptions& options, milliseconds now) {
  if (options.lifetime.empty() || options.lifetime == "KEEPTTL") return std::nullopt;
  const std::int64_t amount = readInteger(options.amount);
  if (amount <= 0) throw Refusal("ERR the expiry is not positive");
  return expiryAt(options.lifetime.ends_with("AT") ? milliseconds(0) : now, amount,
                  milliseconds(options.lifetime.starts_with('E') ? 1000 : 1));
}

void set(Call& call) {
  const std::string_view key = call.words[1];
  const SetOptions options = readSetOptions(call.words.subspan(3));
  const Expiry expiry = readSetExpiry(options, call.now());
  const bool exists = call.keys().find(key) != nullptr;
  const bool allowed = options.condition != (exists ? "NX" : "XX");
  if (options.get) {
    get(call);
  } else {
    call.out += allowed ? ok_reply : null_reply;
  }
  if (!allowed) return;
  call.keys().findOrAdd(key).value.emplace<std::string>(call.words[2]);
  if (options.lifetime != "KEEPTTL") call.keys().setExpiry(key, expiry);
  call.keys().expire(call.now());
}

void del(Call& call) {
  std::size_t removed = 0;
  for (const auto key : call.words.subspan(1)) removed += call.keys().erase(key) ? 1U : 0U;
  appendInteger(call.out, removed);
}

void exists(Call& call) {
  const auto present = [&](std::string_view key) { return call.keys().find(key) != nullptr; };
  appendInteger(call.out, std::ranges::count_if(call.words.subspan(1), present));
}

void type(Call& call) {
  constexpr std::array<std::string_view, std::variant_size_v<Value>> names{"string", "hash", "zset",
                                                                           "stream"};
  const auto* entry = call.keys().find(call.words[1]);
  appendStatus(call.out, entry == nullptr ? "none" : names.at(entry->value.index()));
}

void keys(Call& call) {
  std::vector<std::string_view> found;
  for (const auto& [key, entry] : call.keys().entries()) {
    if (matchesGlob(call.words[1], key)) found.push_back(key);
  }
  resp::appendArray(call.out, found.size());
  for (const auto key : found) resp::appendBulk(call.out, key);
}

struct ExpiryConditions {
  explicit ExpiryConditions(Words words) {
    for (const auto word : words) {
      const std::string option = upperCase(word);
      if (option != "NX" && option != "XX" && option != "GT" && option != "LT") refuseSyntax();
      absent = absent || option == "NX";
      present = present || option == "XX";
      later = later || option == "GT";
      earlier = earlier || option == "LT";
    }
    if ((absent && (present || later || earlier)) || (later && earlier)) refuseSyntax();
  }

  [[nodiscard]] bool allow(Expiry current, milliseconds next) const {
    if (!current) return !present && !later;
    return !absent && (!later || next > *current) && (!earlier || next < *current);
  }

  bool absent = false;
  bool present = false;
  bool later = false;
  bool earlier = false;
};

void expireFrom(Call& call, milliseconds base) {
  const std::string_view key = call.words[1];
  const ExpiryConditions conditions(call.words.subspan(3));
  const milliseconds expiry = expiryAt(base, readInteger(call.words[2]), milliseconds(1));
  const auto* entry = call.keys().find(key);
  const bool allowed = entry != nullptr && conditions.allow(entry->expiry, expiry);
  appendInteger(call.out, allowed);
  if (!allowed) return;
  if (expiry <= call.now()) {
    call.keys().erase(key);
  } else {
    call.keys().setExpiry(key, expiry);
  }
}

void reportExpiryFrom(Call& call, milliseconds base) {
  const auto* entry = call.keys().find(call.words[1]);
  if (entry == nullptr) return appendInteger(call.out, -2);
  appendInteger(call.out, entry->expiry ? (*entry->expiry - base).count() : -1);
}

void persist(Call& call) {
  const auto* entry = call.keys().find(call.words[1]);
  const bool expires = entry != nullptr && entry->expiry;
  if (expires) call.keys().setExpiry(call.words[1], std::nullopt);
  appendInteger(call.out, expires);
}

constexpr auto commands = std::to_array<Command>({
    {"DEL", 2, any_number, Access::write, del},
    {"EXISTS", 2, any_number, Access::read, exists},
    {"GET", 2, 2, Access::read, get},
    {"KEYS", 2, 2, Access::read, keys},
    {"PERSIST", 2, 2, Access::write, persist},
    {"PEXPIRE", 3, any_number, Access::write, [](Call& call) { expireFrom(call, call.now()); }},
    {"PEXPIREAT", 3, any_number, Access::write, [](Call& call) { expireFrom(call, {}); }},
    {"PEXPIRETIME", 2, 2, Access::read, [](Call& call) { reportExpiryFrom(call, {}); }},
    {"PTTL", 2, 2, Access::read, [](Call& call) { reportExpiryFrom(call, call.now()); }},
    {"SET", 3, any_number, Access::write, set},
    {"TYPE", 2, 2, Access::read, type},
    {"UNLINK", 2, any_number, Access::write, del},
});

}  // namespace

std::span<const Command> keyCommands() {
  return commands;
}

}  // namespace lanyard::mock
