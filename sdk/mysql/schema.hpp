#pragma once

#include <optional>

#include "mysql/connection.hpp"

namespace lanyard::mysql {

/// Checks the version of the tables, and creates them and the clock row of the namespace `@ns` if
/// they are absent. Any number of clients may do so at once.
std::optional<Failure> prepareSchema(Connection& connection, const Patience& patience);

}  // namespace lanyard::mysql
