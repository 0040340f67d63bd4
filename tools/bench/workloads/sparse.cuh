// The pattern of a random square matrix, or a graph, in compressed sparse rows.
#pragma once

#include <numeric>

#include "workload.cuh"

struct Pattern {
  const int* starts;  // of each row in `columns`, and then the end of the last
  const int* columns;
  int entries;
};

// Each row has fewer than `limit` entries.
inline Pattern random_pattern(int rows, unsigned limit) {
  std::vector<int> starts = random_values<int>(rows + 1, limit);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  return {copied(starts), filled<int>(starts.back(), rows), starts.back()};
}
