// What separate_unit.cu defines for separate.cu.
#pragma once

extern __device__ int calls;
extern __constant__ int weights[2];
extern __managed__ int shared_with_host;

__device__ int exchange_with_neighbour(int value, bool fixed);

struct Doubler {
  __device__ virtual int apply(int value) const;
};

template <class T>
__global__ void add_weight(T* out);
