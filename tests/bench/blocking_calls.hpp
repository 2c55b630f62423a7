#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "bench/measure.hpp"
#include "bench/sessions.hpp"

namespace lanyard::bench {

struct Load {
  std::size_t threads = 1;
  unsigned percent_sets = 0;
};

/// Blocking calls on random sessions. Each thread has its own `Store(source)`.
template <typename Store, typename Source>
Contender blockingCalls(const Settings& settings, const std::vector<Session>& sessions, Load load,
                        const Source& source) {
  std::vector<std::function<void()>> steps;
  for (std::size_t thread = 0; thread < load.threads; ++thread) {
    steps.emplace_back([&sessions, load, store = std::make_shared<Store>(source),
                        random = std::mt19937_64(settings.seed + thread)]() mutable {
      const Session& session = sessions[random() % sessions.size()];
      random() % 100 < load.percent_sets ? store->set(session) : store->get(session);
    });
  }
  return [&settings, steps] { return repeatOnThreads(settings, steps); };
}

}  // namespace lanyard::bench
