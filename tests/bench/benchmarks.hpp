#pragma once

#include "bench/measure.hpp"

namespace lanyard::bench {

// Each starts its own server, prints its rows of the table, and throws if any answer is wrong.

void manyThreads(const Settings& settings);
void threeCopies(const Settings& settings);
void getAlone(const Settings& settings);
void getAsync(const Settings& settings);
void indexOfOneMillion(const Settings& settings);
void indexOfTenMillion(const Settings& settings);
void propagation(const Settings& settings);
void coldStart(const Settings& settings);
void coldStartOfTenMillion(const Settings& settings);
void publishing(const Settings& settings);
/// Takes minutes, and prints a table of its own.
void failover(const Settings& settings);

}  // namespace lanyard::bench
