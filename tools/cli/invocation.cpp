#include "cli/invocation.hpp"

#include <cstdio>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/time.hpp"
#include "options/file.hpp"

namespace lanyard::cli {
namespace {

Result<Options> readConfig(const std::string& path) {
  const auto text = options::readFile(path);
  if (!text.ok()) return text.error();
  auto parsed = Options::fromJson(*text);
  if (!parsed.ok()) return badUsage(printable(path) + ": " + parsed.error().message);
  return parsed;
}

Result<Options> readOptions(const Invocation& given) {
  if (given.all("--url").size() + given.all("--config").size() > 1) {
    return badUsage("give one --url or one --config; a config file can have a url member");
  }
  if (given.has("--url")) return Options::fromUrl(given.one("--url"));
  if (given.has("--config")) return readConfig(given.one("--config"));
  if (const char* url = std::getenv("LANYARD_URL")) return Options::fromUrl(url);
  return badUsage("give --url URL or --config FILE, or set LANYARD_URL");
}

}  // namespace

Result<Options> Invocation::options() const {
  auto parsed = readOptions(*this);
  if (parsed.ok() && has("--verbose")) parsed->log = standardErrorSink(LogLevel::debug);
  return parsed;
}

Result<Client> Invocation::connect() const {
  auto parsed = options();
  if (!parsed.ok()) return parsed.error();
  parsed->feed = false;
  return Client::connect(*parsed);
}

LogSink standardErrorSink(LogLevel least) {
  return [least](LogLevel level, std::string_view message) {
    if (level < least) return;
    std::string line = formatTime(std::chrono::system_clock::now());
    line.append(" ").append(toString(level)).append(": ").append(message).append("\n");
    static_cast<void>(std::fputs(line.c_str(), stderr));
  };
}

}  // namespace lanyard::cli
