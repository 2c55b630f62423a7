#pragma once

#include <map>
#include <string>
#include <vector>

#include "lanyard/client.hpp"

namespace lanyard::cli {

/// The arguments of one run of a command, by their parameters' names.
class Invocation {
 public:
  void add(const std::string& name, std::string value) {
    values_[name].push_back(std::move(value));
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  /// Of a parameter that is required, or that `has` found.
  [[nodiscard]] const std::string& one(const std::string& name) const {
    return values_.at(name).front();
  }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>();
  }

  /// From `--url`, `--config` or LANYARD_URL.
  Result<Options> options() const;
  /// Without the feed, which one call has no use for.
  Result<Client> connect() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

/// Writes messages of the `least` level and above to standard error.
LogSink standardErrorSink(LogLevel least);

inline Error badUsage(std::string message) {
  return {ErrorCode::invalid_argument, std::move(message)};
}

}  // namespace lanyard::cli
