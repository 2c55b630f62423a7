#pragma once

#include <string>
#include <vector>

#include "stack/process.hpp"
#include "support/catch.hpp"

namespace lanyard::test {

using Words = std::vector<std::string>;

/// The real program, with LANYARD_URL set.
struct Program {
  [[nodiscard]] stack::Finished run(Words words, std::string input = {}) const {
    words.insert(words.begin(), LANYARD_PROGRAM);
    return stack::run(words, {.input = std::move(input), .environment = {"LANYARD_URL=" + url}});
  }

  /// Requires silent success, and returns the output.
  std::string ok(const Words& words, std::string input = {}) const {
    const auto finished = run(words, std::move(input));
    CAPTURE(words, finished.errors);
    REQUIRE(finished.exit_code == 0);
    CHECK(finished.errors.empty());
    return finished.output;
  }

  /// The output without its newline.
  [[nodiscard]] std::string line(const Words& words) const {
    const std::string output = ok(words);
    return output.substr(0, output.find('\n'));
  }

  void fails(const Words& words, int exit_code, const std::string& cause,
             const std::string& output = {}) const {
    const auto finished = run(words);
    CAPTURE(words, cause, finished.errors);
    CHECK(finished.exit_code == exit_code);
    CHECK(contains(finished.errors, cause));
    CHECK_FALSE(contains(finished.errors, "hunter2"));
    CHECK(finished.output == output);
  }

  std::string url;
};

}  // namespace lanyard::test
