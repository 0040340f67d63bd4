// Runs host loops with random bounds beside a fill that nothing waits for, and compares the bytes that warpsan finds
// racing with the reference detector's. This reaches the guards of emu/compiler/host/loop_versioning.h: a guard that
// wrongly takes a range for pageable memory misses a race.
//
//   compare_host_loops FIRST_SEED COUNT
//
// It fails if the two differ, or unless each form both raced in each kind of memory and ran without announcements.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "detectors/race/race_listener.h"
#include "tests/reference/host_loop_forms.cuh"
#include "tests/reference/random.h"
#include "tests/reference/reference_detector.h"

using namespace reference;
using namespace reference::host_loops;

namespace {

// In ints. A loop's pointer is in the middle of its buffer.
constexpr std::ptrdiff_t kMiddle = 1 << 17, kBufferSize = 2 * kMiddle;
constexpr int kMostColumns = 40;

enum class Memory { managed, pinned, managed_variable, registered, kCount };

__managed__ int managed_variable[kBufferSize];

Locations found;
// Thread-local, so that the wrapper below has no announcement of its own.
thread_local const int* watched = nullptr;
thread_local unsigned long announcements = 0;  // of the buffer at `watched`

// The ints that the fill writes, by their index from the loop's pointer. It is at the edge of the accesses more often
// than not. Of registered memory, only these are registered, so the guard's bounds must be right to the byte.
struct Window {
  std::ptrdiff_t begin, end;
};

Window random_window(Random& random, const std::vector<Access>& trace) {
  std::ptrdiff_t index = 0;
  if (!trace.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(trace, {}, &Access::index);
    const Access near = random.one_of({lowest, highest, random.element_of(trace)});
    index = near.index + (random.chance(50) ? 0 : near.count - 1);
  }
  index += random.one_of({0, 0, 0, -1, 1, random.between(-2000, 2000)});
  return {index, index + random.one_of({1, 1, 3})};
}

// Offsets count from `origin`, which is the index at which the CUDA object begins.
Program program_for(const std::vector<Access>& trace, Window window, std::ptrdiff_t origin) {
  const auto step = [&](Step::Kind kind, std::ptrdiff_t begin, std::ptrdiff_t end) {
    return Step{.kind = kind,
                .stream = 2,
                .offset = static_cast<unsigned>((begin - origin) * sizeof(int)),
                .size = static_cast<unsigned>((end - begin) * sizeof(int))};
  };
  Program program = {step(Step::Kind::fill, window.begin, window.end)};
  for (const Access& access : trace) {
    const std::ptrdiff_t begin = std::max(access.index, window.begin);
    const std::ptrdiff_t end = std::min(access.index + access.count, window.end);
    if (begin < end)
      program.push_back(step(access.writes ? Step::Kind::host_write : Step::Kind::host_read, begin, end));
  }
  return program;
}

}  // namespace

extern "C" void __real___warpsan_on_host_access(const int*, std::size_t, unsigned char, const void*, const void*);
extern "C" void __wrap___warpsan_on_host_access(const int* address, std::size_t size, unsigned char kind,
                                                const void* site, const void* base) {
  announcements += address >= watched && address < watched + kBufferSize;
  __real___warpsan_on_host_access(address, size, kind, site, base);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s FIRST_SEED COUNT\n", argv[0]);
    return 2;
  }
  warpsan::detect::race_listener = [](bool /*shared*/, std::size_t offset, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes; ++i) found.emplace(kGlobal, offset + i);
  };
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  std::vector<int> pageable(kBufferSize);
  std::map<Memory, int*> buffers = {{Memory::managed_variable, managed_variable},
                                    {Memory::registered, pageable.data()}};
  cudaMallocManaged(&buffers[Memory::managed], kBufferSize * sizeof(int));
  cudaMallocHost(&buffers[Memory::pinned], kBufferSize * sizeof(int));

  std::map<const Form*, std::set<Memory>> raced_in;
  std::map<const Form*, unsigned long> unannounced;
  unsigned long different = 0;
  const unsigned long first = strtoul(argv[1], nullptr, 10), count = strtoul(argv[2], nullptr, 10);
  for (unsigned long seed = first; seed < first + count; ++seed) {
    Random random(seed);
    const Form& form = random.element_of(kForms);
    const Memory memory = random.chance(70) ? Memory::registered : static_cast<Memory>(random.below(3));
    std::vector<unsigned char> bytes;
    std::vector<short> indices;
    for (int i = 0; i < kMostColumns; ++i) {
      bytes.push_back(random.one_of({0U, 255U, random.bits(), random.bits(), random.bits()}));
      indices.push_back(random.one_of({0x7fffU, 0x8000U, random.bits()}));
    }
    const long rows = random.below(12), columns = random.below(kMostColumns + 1);
    const long start = random.between(-100, 100), stride = random.between(-50, 50);

    std::vector<Access> trace;
    form.trace({{&trace}, rows, columns, start, stride, bytes.data(), indices.data()});
    const Window window = random_window(random, trace);
    const Verdict verdict = judge(program_for(trace, window, memory == Memory::registered ? window.begin : -kMiddle));

    int* data = buffers[memory] + kMiddle;
    const std::size_t window_bytes = (window.end - window.begin) * sizeof(int);
    if (memory == Memory::registered) cudaHostRegister(data + window.begin, window_bytes, cudaHostRegisterMapped);
    cudaMemsetAsync(data + window.begin, 1, window_bytes, stream);
    watched = buffers[memory];
    announcements = 0;
    form.run({data, rows, columns, start, stride, bytes.data(), indices.data()});
    unannounced[&form] += announcements == 0 && trace.size() > 2;
    cudaStreamSynchronize(stream);
    if (memory == Memory::registered) cudaHostUnregister(data + window.begin);

    if (!verdict.racing.empty()) raced_in[&form].insert(memory);
    std::string difference = verdict.differences_from(std::exchange(found, {}));
    if (const cudaError_t error = cudaGetLastError()) difference += std::string(cudaGetErrorName(error)) + '\n';
    if (!difference.empty() && ++different <= 5) printf("== seed %lu, %s\n%s", seed, form.name, difference.c_str());
  }

  bool is_complete = true;
  for (const Form& form : kForms) {
    printf("%-18s raced in %zu kinds of memory, and ran %lu times without announcements\n", form.name,
           raced_in[&form].size(), unannounced[&form]);
    is_complete &= raced_in[&form].size() == static_cast<std::size_t>(Memory::kCount) && unannounced[&form] != 0;
  }
  printf("%lu programs, %lu judged differently\n", count, different);
  return different != 0 || !is_complete;
}
