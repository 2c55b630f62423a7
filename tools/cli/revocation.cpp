#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/time.hpp"

namespace lanyard::cli {
namespace {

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

Result<Answer> revoke(const Invocation& given) {
  std::vector<Principal> principals;
  for (const auto& id : given.all("--user")) principals.push_back(Principal::user(id));
  for (const auto& id : given.all("--group")) principals.push_back(Principal::group(id));
  for (const auto& id : given.all("--session")) principals.push_back(Principal::session(id));
  if (principals.empty()) return badUsage("revoke needs a --user, a --group or a --session");

  const auto client = given.connect();
  if (!client.ok()) return client.error();
  const Effect effect = given.has("--refresh-claims") ? Effect::refresh_claims : Effect::log_out;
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

  const auto client = given.connect();
  if (!client.ok()) return client.error();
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
