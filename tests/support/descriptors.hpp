#pragma once

#include <cstddef>

namespace lanyard::test {

// What this process holds, for tests that look for leaks.

std::size_t openDescriptors();
std::size_t runningThreads();
std::size_t residentBytes();

}  // namespace lanyard::test
