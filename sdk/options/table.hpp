#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "options/option.hpp"

namespace lanyard::options {

/// Every option. URLs, JSON, validation and docs/options.md all follow this.
const std::vector<Option>& table();

std::vector<std::string_view> optionNames();

/// The option of that name, in any letter case and with `-` for `_`.
Result<const Option*> findOption(std::string_view name);

/// The table in Markdown, as docs/options.md has it.
std::string referenceTable();

}  // namespace lanyard::options
