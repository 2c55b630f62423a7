#include "index/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>
#include <utility>

namespace lanyard::index {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

std::size_t roundUp(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

std::size_t wholePages(std::size_t bytes) {
  return roundUp(bytes, static_cast<std::size_t>(getpagesize()));
}

}  // namespace

Pages::Pages(std::size_t bytes) {
  if (bytes == 0) return;
  // Only aligned ranges can be huge pages, so map more than is needed and trim both ends.
  const bool huge = bytes >= huge_page_bytes;
  bytes_ = wholePages(bytes) + (huge ? huge_page_bytes : 0);
  void* mapped = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(mapped);
  if (!huge) return;

  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = roundUp(address, huge_page_bytes) - address;
  if (lead != 0) munmap(mapped, lead);
  data_ += lead;
  bytes_ -= lead;
  shrink(bytes);
  madvise(data_, bytes_, MADV_HUGEPAGE);
}

Pages::Pages(Pages&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}

Pages::~Pages() {
  shrink(0);
}

void Pages::shrink(std::size_t bytes) noexcept {
  const std::size_t kept = wholePages(bytes);
  if (kept >= bytes_) return;
  munmap(data_ + kept, bytes_ - kept);
  bytes_ = kept;
}

}  // namespace lanyard::index
