#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "commands/words.hpp"
#include "lanyard/mock.hpp"

namespace lanyard::mock {

/// The most recent requests, without passwords.
class RequestLog {
 public:
  void add(std::size_t node, std::uint64_t connection, Words words);
  [[nodiscard]] std::vector<Request> requests() const {
    return {requests_.begin(), requests_.end()};
  }

 private:
  std::deque<Request> requests_;
  std::size_t bytes_ = 0;
};

}  // namespace lanyard::mock
