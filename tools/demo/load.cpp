#include "demo/load.hpp"

#include <algorithm>
#include <utility>

namespace lanyard::demo {

Load::Load(const Client& first, const Client& second) {
  for (int user = 0; user < users; ++user) {
    threads_.emplace_back([this, &first, &second, user](const std::stop_token& stop) {
      browse(stop, "user-" + std::to_string(user), &first, &second);
    });
  }
}

Tally Load::tally() const {
  const std::lock_guard lock(mutex_);
  return tally_;
}

template <typename Call>
auto Load::count(Call call) {
  const auto start = std::chrono::steady_clock::now();
  auto result = call();
  const auto took = std::chrono::steady_clock::now() - start;

  const std::lock_guard lock(mutex_);
  ++tally_.calls;
  tally_.slowest_call = std::max(tally_.slowest_call, took);
  if (!result.ok()) {
    ++tally_.failed_calls;
    if (tally_.first_fault.empty()) tally_.first_fault = result.error().message;
  }
  return result;
}

void Load::browse(const std::stop_token& stop, const std::string& uid, const Client* writer,
                  const Client* reader) {
  const Key key(uid, "shop", "page");
  for (std::uint64_t page = 0; !stop.stop_requested(); ++page, std::swap(writer, reader)) {
    const std::string written = uid + '/' + std::to_string(page);
    if (!count([&] { return writer->set(key, written); }).ok()) continue;
    const auto read = count([&] { return reader->get(key); });
    if (!read.ok() || *read == written) continue;

    const std::lock_guard lock(mutex_);
    ++tally_.wrong_values;
    if (tally_.first_fault.empty()) {
      tally_.first_fault = "wrote " + written + " but read " + read->value_or("nothing");
    }
  }
}

}  // namespace lanyard::demo
