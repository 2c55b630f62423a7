#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/backend.hpp"
#include "resp/scanner.hpp"

namespace lanyard::mock {

/// One connection's protocol, without its socket: bytes and time in, bytes out.
class Conversation {
 public:
  using Time = std::chrono::steady_clock::time_point;

  Conversation(Backend& backend, std::size_t node, std::uint64_t id);

  void receive(std::string_view bytes);
  /// Serves as many requests as it can.
  void advance(Time now);
  /// The bytes that are due. Empty if there are none.
  std::string takeOutput(Time now);

  /// When `advance` or `takeOutput` will have work to do without more input.
  [[nodiscard]] std::optional<Time> wakeTime(Time now) const;
  [[nodiscard]] bool blocked() const { return blocked_.has_value(); }
  /// False while enough input is already waiting to be served.
  [[nodiscard]] bool wantsInput() const;
  /// The connection is to be closed, and all output has been taken.
  [[nodiscard]] bool finished() const { return state_ == State::closing && output_.empty(); }

 private:
  enum class State : std::uint8_t { serving, silent, closing };

  struct Output {
    Time due;
    std::string bytes;
  };

  [[nodiscard]] bool ready() const;
  bool readRequest(std::string_view& input);
  bool readInlineRequest(std::string_view& input);
  bool refuseInput();
  void serve(Time now);
  void retryBlocked(Time now);
  void finishRequest(Time now);
  void send(std::string_view bytes, Time due = {});

  Backend& backend_;
  std::size_t node_;
  std::uint64_t id_;
  Session session_;
  State state_ = State::serving;

  std::string input_;
  resp::Scanner scanner_;
  std::deque<Output> output_;
  std::size_t output_bytes_ = 0;

  // The request being served.
  std::vector<std::string_view> words_;
  std::string reply_;
  std::optional<Fault> fault_;
  std::optional<Blocked> blocked_;
  Time blocked_until_;
};

}  // namespace lanyard::mock
