#include "support/descriptors.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

namespace lanyard::test {
namespace {

std::size_t countEntries(const char* folder) {
  return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

}  // namespace

std::size_t openDescriptors() {
  return countEntries("/proc/self/fd") - 1;  // Listing the folder takes one.
}

std::size_t runningThreads() {
  return countEntries("/proc/self/task");
}

std::size_t residentBytes() {
  std::ifstream sizes("/proc/self/statm");
  sizes.exceptions(std::ios::failbit);
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  sizes >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

}  // namespace lanyard::test
