// A template-heavy file for tools/bench/build-time. It is compiled and never run.
#include <cub/cub.cuh>

template <class Key>
void sort_and_scan(void* storage, size_t bytes, Key* keys, Key* sorted, int* values, int* moved, int count) {
  cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted, values, moved, count);
  cub::DeviceScan::InclusiveSum(storage, bytes, sorted, keys, count);
}

template void sort_and_scan(void*, size_t, int*, int*, int*, int*, int);
template void sort_and_scan(void*, size_t, float*, float*, int*, int*, int);
