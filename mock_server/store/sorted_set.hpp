#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lanyard::mock {

/// Members ordered by score, then by name. Every operation is logarithmic or better per member.
class SortedSet {
 public:
  struct Member {
    std::string name;
    double score;
  };

  SortedSet();
  SortedSet(const SortedSet& other);
  SortedSet& operator=(const SortedSet&) = delete;
  ~SortedSet();

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::optional<double> score(std::string_view name) const;
  [[nodiscard]] const Member& at(std::size_t rank) const;
  /// How many members score less than `score`, or with `or_equal` no more than it.
  [[nodiscard]] std::size_t countBelow(double score, bool or_equal) const;

  void set(std::string_view name, double score);
  bool erase(std::string_view name);
  /// From rank `first` up to, but without, rank `last`.
  void eraseRanks(std::size_t first, std::size_t last);

 private:
  struct Members;
  std::unique_ptr<Members> members_;
};

}  // namespace lanyard::mock
