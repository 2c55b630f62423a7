#include "options/option.hpp"

#include "options/spelling.hpp"

namespace lanyard::options {
namespace {

Error refusal(const Option& option, std::string_view value, std::string_view detail = {}) {
  std::string message = "option " + std::string(option.name) + " must be " + option.field.accepts;
  if (option.field.quotable) message += ", not " + quotedWord(value);
  return invalid(message.append(detail));
}

}  // namespace

Result<void> Option::set(Options& options, std::string_view value) const {
  const auto parsed = field.parse(options, value);
  if (!parsed.ok()) return refusal(*this, value, parsed.error().message);
  return check(options);
}

Result<void> Option::check(const Options& options) const {
  if (!field.in_range(options)) return refusal(*this, field.format(options));
  return {};
}

}  // namespace lanyard::options
