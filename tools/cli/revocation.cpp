#include <iostream>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/time.hpp"
#include "cli/uid_file.hpp"
#include "options/validate.hpp"

namespace lanyard::cli {
namespace {

/// Small enough that one batch does not hold up the logins that share the journal's clock.
constexpr std::size_t import_batch = 2000;
constexpr std::chrono::seconds progress_interval{1};

Result<Answer> answer(const Result<Stamp>& stamp) {
  if (!stamp.ok()) return stamp.error();
  return Answer{.output = formatTime(*stamp) + '\n'};
}

Answer answer(Verdict verdict) {
  if (verdict == Verdict::valid) return {.output = "valid\n"};
  return {.exit = Exit::negative,
          .output = "revoked\n",
          .remark = verdict == Verdict::logged_out ? "the token is logged out"
                                                   : "the token must refresh its claims"};
}

Result<Stamp> timeOf(const Invocation& given, const std::string& name) {
  if (!given.has(name)) return Stamp();
  auto stamp = parseTime(given.one(name));
  if (stamp.ok()) return stamp;
  return badUsage(name + " \"" + printable(given.one(name)) + "\" " + stamp.error().message);
}

Result<Answer> now(const Invocation& given) {
  const auto client = given.connect();
  if (!client.ok()) return client.error();
  return answer(client->now());
}

/// Returns the last batch's stamp. `revoked` counts the users that are confirmed.
Result<Stamp> revokeAll(const Client& client, UidFile& file, Effect effect, std::size_t& revoked) {
  auto reported_at = std::chrono::steady_clock::now();
  for (Stamp last;;) {
    const auto users = file.read(import_batch);
    if (!users.ok()) return users.error();
    if (users->empty()) return last;
    const auto stamp = client.revoke(*users, effect);
    if (!stamp.ok()) return stamp.error();
    last = *stamp;
    revoked += users->size();
    const auto time = std::chrono::steady_clock::now();
    if (time - reported_at < progress_interval) continue;
    reported_at = time;
    std::cerr << "lanyard: revoked " << revoked << " of " << file.size() << " so far\n";
  }
}

Result<Answer> revokeFromFile(const Invocation& given, Effect effect) {
  auto file = UidFile::open(given.one("--from"));
  if (!file.ok()) return badUsage(file.error().message + ". Nothing was revoked");
  const auto client = given.connect();
  if (!client.ok()) return client.error();

  std::size_t revoked = 0;
  const auto stamp = revokeAll(*client, *file, effect, revoked);
  const std::string tally = std::to_string(revoked) + " of " + std::to_string(file->size());
  if (stamp.ok() && revoked == file->size()) {
    return Answer{.output = formatTime(*stamp) + '\n', .remark = "revoked " + tally};
  }
  if (!stamp.ok() && stamp.error().code == ErrorCode::invalid_option) return stamp.error();
  const std::string cause = stamp.ok() ? "the file changed meanwhile" : stamp.error().message;
  return Answer{.exit = Exit::failure,
                .remark = cause + ". The first " + tally +
                          " were revoked, and perhaps some more. It is safe to repeat the command"};
}

Result<Answer> revoke(const Invocation& given) {
  const Effect effect = given.has("--refresh-claims") ? Effect::refresh_claims : Effect::log_out;
  std::vector<Principal> principals;
  for (const auto& id : given.all("--user")) principals.push_back(Principal::user(id));
  for (const auto& id : given.all("--group")) principals.push_back(Principal::group(id));
  for (const auto& id : given.all("--session")) principals.push_back(Principal::session(id));
  if (given.has("--from")) {
    if (principals.empty()) return revokeFromFile(given, effect);
    return badUsage("--from goes with no --user, --group or --session");
  }
  if (principals.empty()) {
    return badUsage("revoke needs a --user, a --group or a --session, or --from FILE");
  }

  const auto client = given.connect();
  if (!client.ok()) return client.error();
  return answer(client->revoke(principals, effect));
}

Result<Answer> check(const Invocation& given) {
  const auto issued_at = timeOf(given, "--issued-at");
  if (!issued_at.ok()) return issued_at.error();
  const auto checked_at = timeOf(given, "--checked-at");
  if (!checked_at.ok()) return checked_at.error();
  const auto groups = given.all("--group");
  const std::vector<std::string_view> group_views(groups.begin(), groups.end());
  Token token{.uid = given.one("--user"),
              .groups = group_views,
              .issued_at = *issued_at,
              .checked_at = *checked_at};
  if (given.has("--session")) token.session = given.one("--session");

  auto options = given.options();
  if (!options.ok()) return options.error();
  // With no journal to ask, the index answers.
  options->feed = !hasStore(*options) && options->journal.empty();
  const auto client = Client::connect(*options);
  if (!client.ok()) return client.error();
  if (options->feed) {
    const auto verdict = client->verdict(token);
    if (!verdict.ok()) return verdict.error();
    return answer(*verdict);
  }
  const auto verification = client->verify(token);
  if (!verification.ok()) return verification.error();
  return answer(verification->verdict);
}

}  // namespace

std::vector<Command> revocationCommands() {
  return {
      {"now", "Print a stamp for a token that is being issued", {}, now},
      {"revoke",
       "Revoke every token issued so far, and print the stamp",
       {{"--user", "A user. May be repeated", Times::any, "UID"},
        {"--group", "A group. May be repeated", Times::any, "ID"},
        {"--session", "One device's login. May be repeated", Times::any, "ID"},
        {"--from", "A file with one uid a line, or - for standard input", Times::at_most_once,
         "FILE"},
        {"--refresh-claims", "Make tokens reload their claims, and log nobody out", Times::any}},
       revoke},
      {"check",
       "Print whether a token is valid or revoked",
       {{"--user", "The token's user", Times::once, "UID"},
        {"--issued-at", "When it was issued: RFC 3339 or Unix seconds", Times::once, "TIME"},
        {"--group", "One of its groups. May be repeated", Times::any, "ID"},
        {"--session", "Its session", Times::at_most_once, "ID"},
        {"--checked-at", "When it was last verified", Times::at_most_once, "TIME"}},
       check},
  };
}

}  // namespace lanyard::cli
