#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "options/spelling.hpp"

namespace lanyard::cli {
namespace {

/// Accepted both before and after the command's name.
std::vector<Parameter> sharedParameters() {
  return {{"--url", "The store, such as redis://host:6379. Default: $LANYARD_URL",
           Times::at_most_once, "URL"},
          {"--config", "A JSON file of options, in place of a URL", Times::at_most_once, "FILE"},
          {"--verbose", "Log to standard error", Times::any}};
}

void declare(CLI::App& app, const std::vector<Parameter>& parameters, Invocation& invocation) {
  for (const auto& [name, help, times, placeholder] : parameters) {
    const auto keep = [&invocation, key = name](const std::vector<std::string>& values) {
      for (const auto& value : values) invocation.add(key, value);
      return true;
    };
    if (name.starts_with("--") && placeholder.empty()) {
      app.add_flag_callback(name, [keep] { keep({""}); }, help);
      continue;
    }
    // A callback gets the arguments as they are. Bound to a vector, CLI11 would split `[a,b]`.
    CLI::Option* option = app.add_option(name, CLI::callback_t(keep), help);
    option->type_name(placeholder)->required(times == Times::once);
    if (times == Times::any) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

/// CLI11's own message would repeat a stray argument in full, and that may be a URL's password.
Error explain(const CLI::App& app, const CLI::ParseError& failure) {
  const auto chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() ? app : *chosen.front();
  const std::string see_help =
      "\nSee lanyard " + (chosen.empty() ? "" : scope.get_name() + ' ') + "--help";
  auto strays = app.remaining(/*recurse=*/true);
  std::erase(strays, "--");
  if (strays.empty()) return badUsage(printable(failure.what()) + see_help);

  const std::string& stray = strays.front();
  const bool dashed = stray.starts_with('-');
  std::vector<std::string> known;
  if (dashed) {
    for (const auto* option : scope.get_options()) known.push_back(option->get_name());
  } else if (chosen.empty()) {
    for (const auto* command : app.get_subcommands({})) known.push_back(command->get_name());
  }
  std::string hint = options::suggestion(split(stray, '=').front(), {known.begin(), known.end()});
  if (hint.empty() && dashed) hint = "; put -- before arguments that start with -";
  const char* what = dashed           ? "unknown option "
                     : chosen.empty() ? "unknown command "
                                      : "unexpected argument ";
  return badUsage(what + options::quotedWord(stray) + hint + see_help);
}

}  // namespace

Result<Answer> runCommandLine(const std::vector<Command>& commands, int argc, char** argv) {
  Invocation invocation;
  CLI::App app("Reads and writes a Lanyard session store.", "lanyard");
  app.set_version_flag("--version", "lanyard " LANYARD_VERSION);
  app.footer(
      "Exit codes: 0 success or valid, 1 absent, not valid or a problem found,\n"
      "2 bad usage, 3 failure.");
  app.require_subcommand(1);
  declare(app, sharedParameters(), invocation);
  for (const auto& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    declare(subcommand, command.parameters, invocation);
    declare(subcommand, sharedParameters(), invocation);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return Answer{.output = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Answer{.output = std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& failure) {
    return explain(app, failure);
  }
  const std::string name = app.get_subcommands().front()->get_name();
  return std::ranges::find(commands, name, &Command::name)->run(invocation);
}

}  // namespace lanyard::cli
