// Runs random programs of one family under warpsan, and compares the bytes that it finds racing with the reference
// detector's. It fails if they differ, or if the programs left a feature uncovered.
//
//   compare FIRST_SEED COUNT [any-order]
//
// `any-order` leaves out the programs that need one worker.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "detectors/race/race_listener.h"
#include "tests/reference/coverage.h"
#include "tests/reference/family.h"
#include "tests/reference/reference_detector.h"

using namespace reference;

namespace {

struct Found {
  std::mutex lock;
  unsigned step = 0;
  Locations locations;
} found;

cudaStream_t streams[kStreams];

// warpsan refers to a contract until the run ends, so each distinct one is kept.
const warpsan::Contract* contract_of(const Call& call) {
  static constexpr warpsan::ContractRole kRoles[Call::kRoles] = {
      {"role 0", true}, {"role 1", true}, {"role 2", true}, {"role 3", false}};
  struct Kept {
    std::vector<warpsan::ContractRule> rules;
    warpsan::Contract contract;
  };
  static auto& contracts = *new std::map<Call::Overlaps, Kept>;
  Kept& kept = contracts[call.overlaps];
  if (kept.rules.empty()) {
    for (const auto& row : call.overlaps) {
      for (const Overlap overlap : row) kept.rules.push_back({overlap, "a random rule", "no hint"});
    }
    kept.contract = {"a random algorithm", Call::kRoles, kRoles, kept.rules.data()};
  }
  return &kept.contract;
}

void switch_call(const Call* from, const Call* to) {
  if (from == to) return;
  if (from != nullptr) __warpsan_call_end();
  if (to != nullptr) __warpsan_call_begin(contract_of(*to), to->positions);
}

void perform(Step& step, char* memory, const cudaEvent_t* events) {
  const cudaEvent_t event = events[step.event];
  const cudaStream_t stream = streams[step.stream];
  char* target = memory + step.offset;
  char buffer[16] = {};
  float milliseconds = 0;
  switch (step.kind) {
    case Step::Kind::launch: family().launch(step, memory, stream); break;
    case Step::Kind::fill: cudaMemsetAsync(target, 1, step.size, stream); break;
    case Step::Kind::copy: cudaMemcpyAsync(target, memory + step.source, step.size, cudaMemcpyDeviceToDevice, stream); break;
    case Step::Kind::record: cudaEventRecord(event, stream); break;
    case Step::Kind::wait: cudaStreamWaitEvent(stream, event); break;
    case Step::Kind::synchronize: cudaStreamSynchronize(stream); break;
    case Step::Kind::host_read: memcpy(buffer, target, step.size); break;
    case Step::Kind::host_write: memset(target, 1, step.size); break;
    case Step::Kind::upload: cudaMemcpy(target, buffer, step.size, cudaMemcpyHostToDevice); break;
    case Step::Kind::download: cudaMemcpy(buffer, target, step.size, cudaMemcpyDeviceToHost); break;
    case Step::Kind::elapsed_time:
      // It fails for an event that has not been recorded or waited for.
      if (cudaEventElapsedTime(&milliseconds, events[0], events[1]) != cudaSuccess) cudaGetLastError();
      break;
  }
}

Locations run_under_warpsan(Program& program) {
  char* memory = nullptr;
  if (uses_managed_memory(program)) {
    cudaMallocManaged(&memory, family().global_bytes);
  } else {
    cudaMalloc(&memory, family().global_bytes);
  }
  cudaMemset(memory, 0, family().global_bytes);
  cudaDeviceSynchronize();
  cudaEvent_t events[kEvents];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  const Call* call = nullptr;
  for (found.step = 0; found.step < program.size(); ++found.step) {
    Step& step = program[found.step];
    switch_call(std::exchange(call, step.call.get()), step.call.get());
    perform(step, memory, events);
  }
  switch_call(call, nullptr);
  for (cudaEvent_t event : events) cudaEventDestroy(event);
  cudaFree(memory);
  return std::exchange(found.locations, {});
}

}  // namespace

int main(int argc, char** argv) {
  const bool one_worker = argc == 3;
  if (!one_worker && (argc != 4 || strcmp(argv[3], "any-order") != 0)) {
    fprintf(stderr, "usage: %s FIRST_SEED COUNT [any-order]\n", argv[0]);
    return 2;
  }
  warpsan::detect::race_listener = [](bool shared, std::size_t offset, std::size_t bytes) {
    const std::lock_guard guard(found.lock);
    for (std::size_t i = 0; i < bytes; ++i) found.locations.emplace(shared ? found.step : kGlobal, offset + i);
  };
  for (unsigned i = 1; i < kStreams; ++i)
    cudaStreamCreateWithFlags(&streams[i], i == 1 ? cudaStreamDefault : cudaStreamNonBlocking);

  Coverage coverage;
  coverage.require(family().features);
  if (one_worker) coverage.require(family().features_on_one_worker);

  constexpr unsigned kMostPrinted = 2;
  const unsigned long first = strtoul(argv[1], nullptr, 10), count = strtoul(argv[2], nullptr, 10);
  unsigned long racy = 0, undecided = 0, different = 0;
  for (unsigned long seed = first; seed < first + count; ++seed) {
    Program program = family().generate(seed, one_worker);
    const Locations ours = run_under_warpsan(program);
    const Verdict verdict = judge(program);
    coverage.add(program, verdict);
    racy += !verdict.racing.empty();
    undecided += !verdict.undecided.empty();

    std::string difference = verdict.differences_from(ours);
    if (const cudaError_t error = cudaGetLastError()) difference += std::string(cudaGetErrorName(error)) + '\n';
    if (difference.empty() || ++different > kMostPrinted) continue;
    printf("== seed %lu\n%s%s", seed, describe(program).c_str(), difference.c_str());
    fflush(stdout);
  }
  printf("%s%lu programs, %lu with a race, %lu with undecided bytes, %lu judged differently\n", coverage.table().c_str(),
         count, racy, undecided, different);
  return different != 0 || !coverage.is_complete();
}
