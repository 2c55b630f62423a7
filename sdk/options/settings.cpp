#include "options/settings.hpp"

#include "options/table.hpp"

namespace lanyard::options {

Result<void> Settings::set(std::string_view name, std::string_view value) {
  const auto found = findOption(name);
  if (!found.ok()) return found.error();
  const Option& option = **found;

  if (auto stored = option.set(options_, value); !stored.ok()) return stored;
  const std::string formatted = option.field.format(options_);
  const auto [earlier, first] = given_.emplace(option.name, formatted);
  if (!first && (formatted.empty() || earlier->second != formatted)) {
    return invalid("option " + std::string(option.name) + " is given twice");
  }
  if (given_.contains("password") && given_.contains("password_file")) {
    return invalid("give either password or password_file, not both");
  }
  return {};
}

}  // namespace lanyard::options
