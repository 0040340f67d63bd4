// Runs random programs under warpsan, and compares the bytes that it finds racing with the reference detector's.
//
//   compare FIRST_SEED COUNT [any-order]
//
// `any-order` leaves out the programs that need one worker.
#include <warpsan/builtins.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "detectors/race/race_listener.h"
#include "tests/reference/program.h"

using namespace reference;
using warpsan::AtomicOp;

namespace {

struct Run {
  const Instruction* code;
  unsigned length;
  Event* events;
  unsigned event_count;
};

template <class T>
__device__ T* unchecked(T* pointer) {
  return static_cast<T*>(__warpsan_unchecked(pointer));
}

template <class T>
__device__ void plain(char* address, bool writes) {
  if (writes) {
    *reinterpret_cast<T*>(address) = 1;
  } else {
    [[maybe_unused]] const T value = *reinterpret_cast<T*>(address);
  }
}

// What a kernel may do is worked out at compile time, so one that never releases must not seem able to.
template <bool kReleases, Scope kScope>
__device__ void scoped(const Instruction& instruction, char* address, unsigned long long* sink) {
  const Order order = kReleases ? instruction.order : Order::relaxed;
  switch (instruction.op) {
    case Op::atomic_load: *sink = __warpsan_atomic(address, 0, 0, AtomicOp::load, 4, order, kScope); break;
    case Op::atomic_store: __warpsan_atomic(address, 1, 0, AtomicOp::store, 4, order, kScope); break;
    case Op::atomic_add: __warpsan_atomic(address, 1, 0, AtomicOp::add, 4, order, kScope); break;
    case Op::ticket: *sink = __warpsan_atomic(address, 1, 0, AtomicOp::add, 4, order, kScope); break;
    default:
      if constexpr (kReleases) __warpsan_fence(order, kScope);
  }
}

template <bool kReleases>
__device__ void access(const Instruction& instruction, char* memory, unsigned long long* sink) {
  char* address = memory + instruction.offset_for(threadIdx.x);
  if (instruction.op == Op::read || instruction.op == Op::write) {
    const bool writes = instruction.op == Op::write;
    if (instruction.size == 1) plain<char>(address, writes);
    if (instruction.size == 2) plain<short>(address, writes);
    if (instruction.size == 4) plain<int>(address, writes);
    if (instruction.size == 8) plain<long>(address, writes);
  } else if (instruction.op == Op::volatile_read || instruction.op == Op::volatile_write) {
    plain<volatile int>(address, instruction.op == Op::volatile_write);
  } else {
    if (instruction.scope == Scope::block) scoped<kReleases, Scope::block>(instruction, address, sink);
    if (instruction.scope == Scope::device) scoped<kReleases, Scope::device>(instruction, address, sink);
    if (instruction.scope == Scope::system) scoped<kReleases, Scope::system>(instruction, address, sink);
  }
}

template <bool kReleases, bool kWarpBarriers>
__global__ void interpret(Run* host_run, char* global, bool fill_shared) {
  alignas(8) __shared__ char shared[kMemoryBytes];
  if (fill_shared) {
    if (threadIdx.x == 0) memset(shared, 0, kMemoryBytes);
    __syncthreads();
  }
  Run* run = unchecked(host_run);
  unsigned long long values[2];
  for (unsigned at = 0; at < run->length; ++at) {
    const Instruction instruction = unchecked(run->code)[at];
    if (!instruction.is_run_by(blockIdx.x, threadIdx.x)) continue;
    switch (instruction.op) {
      case Op::sync_block: __syncthreads(); break;
      case Op::sync_grid: __warpsan_grid_sync(); break;
      case Op::sync_warp:
        if constexpr (kWarpBarriers) __syncwarp(instruction.mask);
        break;
      case Op::converge: __activemask(); break;
      case Op::exit: break;
      default:
        if (instruction.shared) {
          access<kReleases>(instruction, shared, values + at % 2);
        } else {
          access<kReleases>(instruction, global, values + at % 2);
        }
    }
    const auto slot = __warpsan_atomic(&run->event_count, 1, 0, AtomicOp::add, 4, Order::relaxed, Scope::system);
    unchecked(run->events)[slot] = {blockIdx.x, threadIdx.x, at};
    if (instruction.op == Op::exit) return;
  }
}

struct Found {
  std::mutex lock;
  unsigned step = 0;
  Locations locations;
} found;

cudaStream_t streams[kStreams];

void launch(Step& step, char* memory, bool fill_shared) {
  const auto has = [&](auto test) { return std::any_of(step.code.begin(), step.code.end(), test); };
  const bool releases = has([](const Instruction& each) { return each.op == Op::fence || each.order != Order::relaxed; });
  const bool warps = has([](const Instruction& each) { return each.op == Op::sync_warp; });
  const auto kernel = releases ? (warps ? interpret<true, true> : interpret<true, false>)
                               : (warps ? interpret<false, true> : interpret<false, false>);
  step.events.resize(step.blocks * step.threads * step.code.size());
  Run run{step.code.data(), static_cast<unsigned>(step.code.size()), step.events.data(), 0};
  Run* pointer = &run;
  void* arguments[] = {&pointer, &memory, &fill_shared};
  // These kernels wait for nothing outside themselves, so each has ended when its launch returns.
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), step.blocks, step.threads, arguments, 0, streams[step.stream]);
  step.events.resize(run.event_count);
}

void perform(Step& step, char* memory, cudaEvent_t event, bool fill_shared) {
  const cudaStream_t stream = streams[step.stream];
  char* target = memory + step.offset;
  char buffer[16];
  switch (step.kind) {
    case Step::Kind::launch: launch(step, memory, fill_shared); break;
    case Step::Kind::fill: cudaMemsetAsync(target, 1, step.size, stream); break;
    case Step::Kind::copy: cudaMemcpyAsync(target, memory + step.source, step.size, cudaMemcpyDeviceToDevice, stream); break;
    case Step::Kind::record: cudaEventRecord(event, stream); break;
    case Step::Kind::wait: cudaStreamWaitEvent(stream, event); break;
    case Step::Kind::synchronize: cudaStreamSynchronize(stream); break;
    case Step::Kind::host_read: memcpy(buffer, target, step.size); break;
    case Step::Kind::host_write: memset(target, 1, step.size); break;
  }
}

Locations run_under_warpsan(Program& program, bool fill_shared) {
  char* memory = nullptr;
  cudaMallocManaged(&memory, kMemoryBytes);
  cudaMemset(memory, 0, kMemoryBytes);
  cudaDeviceSynchronize();
  cudaEvent_t events[kEvents];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  for (found.step = 0; found.step < program.size(); ++found.step) {
    perform(program[found.step], memory, events[program[found.step].event], fill_shared);
  }
  for (cudaEvent_t event : events) cudaEventDestroy(event);
  cudaFree(memory);
  return std::exchange(found.locations, {});
}

void print_those_only_in(const char* name, const Locations& these, const Locations& others) {
  for (const auto& [step, offset] : these) {
    if (others.count({step, offset}) == 0) printf("only %s: %d:%u\n", name, step, offset);
  }
}

}  // namespace

int main(int argc, char** argv) {
  warpsan::detect::race_listener = [](bool shared, std::size_t offset, std::size_t bytes) {
    const std::lock_guard guard(found.lock);
    for (std::size_t i = 0; i < bytes; ++i) found.locations.emplace(shared ? found.step : kGlobal, offset + i);
  };
  for (unsigned i = 1; i < kStreams; ++i) cudaStreamCreateWithFlags(&streams[i], i == 1 ? cudaStreamDefault : cudaStreamNonBlocking);

  const unsigned long first = strtoul(argv[1], nullptr, 10), count = strtoul(argv[2], nullptr, 10);
  unsigned long racy = 0, different = 0;
  for (unsigned long seed = first; seed < first + count; ++seed) {
    Program program = generate(seed, argc < 4);
    const Locations ours = run_under_warpsan(program, seed % 4 != 0);
    const Locations expected = racing_locations(program);
    racy += !expected.empty();
    if (ours == expected || ++different > 2) continue;
    printf("== seed %lu\n%s", seed, describe(program).c_str());
    print_those_only_in("warpsan", ours, expected);
    print_those_only_in("reference", expected, ours);
  }
  printf("%lu programs, %lu with a race, %lu judged differently\n", count, racy, different);
  return different != 0 || racy == 0 || racy == count || cudaGetLastError() != cudaSuccess;
}
