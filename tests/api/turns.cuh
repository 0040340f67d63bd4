// For programs whose host threads take turns at one cell of device memory, each in a stream of its own.
#pragma once

#include <atomic>
#include <thread>

template <class Body>
__global__ void run(Body body, int* cell) {
  body(*cell);
}

struct Cell {
  Cell() { cudaMalloc(&address, sizeof(int)); }
  // These two fix the order in which things happen, and give no happens-before.
  void pass() { turns.fetch_add(1, std::memory_order_relaxed); }
  void await(int turn) const {
    while (turns.load(std::memory_order_relaxed) < turn) std::this_thread::yield();
  }

  int* address = nullptr;
  std::atomic<int> turns = 0;
};

template <class Body>
void write_and_wait(const Cell& cell, Body body) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  run<<<1, 1, 0, stream>>>(body, cell.address);
  cudaStreamSynchronize(stream);
}

// A finding is kept once per pair of lines, so each write has a lambda of its own.
#define WRITE(cell) write_and_wait(cell, [] __device__(int& target) { target = 1; })
