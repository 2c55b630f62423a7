#pragma once

#include <cstddef>
#include <type_traits>

namespace lanyard::index {

/// Zeroed memory straight from the kernel. Unlike the heap's, it costs nothing until it is touched,
/// goes back to the system when it is freed, and uses huge pages where it is large enough.
class Pages {
 public:
  /// Throws std::bad_alloc.
  explicit Pages(std::size_t bytes);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&&) = delete;
  ~Pages();

  /// Gives back the pages beyond the first `bytes`.
  void shrink(std::size_t bytes) noexcept;

  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// An array in Pages, of a type for which all-zero bytes are a value.
template <typename T>
class PageArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit PageArray(std::size_t size) : pages_(size * sizeof(T)), size_(size) {}

  void shrink(std::size_t size) noexcept {
    pages_.shrink(size * sizeof(T));
    size_ = size;
  }

  [[nodiscard]] T* begin() const noexcept { return static_cast<T*>(pages_.data()); }
  [[nodiscard]] T* end() const noexcept { return begin() + size_; }
  T& operator[](std::size_t at) const noexcept { return begin()[at]; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return pages_.bytes(); }

 private:
  Pages pages_;
  std::size_t size_;
};

}  // namespace lanyard::index
