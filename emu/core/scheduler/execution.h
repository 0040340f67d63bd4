// A launch while it runs: its clusters of blocks, and the workers that take them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emu/core/device/operation.h"
#include "emu/core/scheduler/mechanism.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {

class Block;
class Cluster;
struct Worker;

// How a time slice of a block or of a launch ended, from the least promising.
enum class Progress : std::uint8_t {
  stuck,    // it cannot go on until something outside it changes
  polling,  // it is in a loop that may be waiting for something outside it
  moved,    // it did useful work
  finished,
};

constexpr std::size_t kSharedGapBytes = 16;

struct SharedSlot {
  const Variable* variable;
  std::size_t offset;
  std::size_t size;
};

class Execution {
 public:
  explicit Execution(Operation& operation);
  ~Execution();
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  // Runs until the launch has finished, or seems to wait for something outside it. One thread calls this at a time,
  // for all launches together.
  Progress run();
  // Whether the last run() ended while blocks were still working. It then says that the launch is polling.
  [[nodiscard]] bool was_preempted() const { return preempted_; }

  // The started blocks that have not finished. Valid between calls of run().
  [[nodiscard]] std::vector<const Block*> waiting_blocks() const;
  [[nodiscard]] std::uint64_t unstarted_blocks() const { return unstarted_clusters() * launch.cluster.count(); }
  // Roughly: blocks that a worker has claimed and not yet run count too.
  [[nodiscard]] std::uint64_t finished_blocks() const {
    return (cluster_count_ - unstarted_clusters() - held_clusters_) * launch.cluster.count();
  }

  void fail(DeviceFailure failure);
  [[nodiscard]] bool has_failed() const { return failed_; }
  // Its last lane has exited, or has been dropped.
  void end_block(Block& block);
  // Returns the number of grid barriers that had been passed before this one.
  std::uint64_t arrive_at_grid_barrier();
  [[nodiscard]] std::uint64_t grid_barriers_passed() const { return grid_barriers_passed_; }

  Operation& operation;
  const Launch& launch;
  const std::uint64_t serial;  // from 1
  const Scheduling scheduling;
  const std::size_t fiber_bytes;
  const std::size_t stack_bytes;          // from Lane::stack, the memory that holds a lane's locals
  std::vector<SharedSlot> shared_layout;  // by offset; every `extern __shared__` variable has the last one
  std::size_t shared_window_bytes = 0;
  Object parameters{};  // what a pointer into a __grid_constant__ parameter belongs to

 private:
  using Clusters = std::vector<std::unique_ptr<Cluster>>;
  class WorkerLoop;

  [[nodiscard]] std::uint64_t unstarted_clusters() const;
  void lay_out_shared_memory();
  void run_workers();
  Progress run_round(Worker& worker, Clusters& clusters);
  static void retire(Worker& worker, std::unique_ptr<Cluster> cluster);
  void pass_grid_barrier_if_complete();
  void check_clock(const Worker& worker);
  void preempt_if_persistent(Worker& worker);
  [[nodiscard]] bool interrupted() const { return failed_ || timed_out_; }

  const std::uint64_t cluster_count_;
  const std::uint64_t resident_limit_;
  std::chrono::steady_clock::time_point resumed_at_;
  std::chrono::steady_clock::duration time_run_{};
  std::atomic<bool> failed_ = false, timed_out_ = false, preempted_ = false;
  bool is_persistent_ = false;       // it has been preempted before
  std::size_t suspended_share_ = 0;  // how many of the suspended clusters each worker takes; 0 if the leader takes all
  std::atomic<std::uint64_t> grid_barriers_passed_ = 0;

  alignas(64) std::atomic<std::uint64_t> next_cluster_ = 0;
  std::atomic<std::uint64_t> held_clusters_ = 0;      // started, and unfinished after their first time slice
  std::atomic<std::uint64_t> returned_clusters_ = 0;  // the size of `returned_positions_`
  std::atomic<unsigned> moving_workers_ = 0;
  std::atomic<unsigned> backing_off_workers_ = 0;  // those of them that only wait to see the others' progress

  SpinLock lock_;
  Clusters suspended_;                             // started and unfinished, and held by no worker
  std::vector<std::uint64_t> returned_positions_;  // claimed, and not started before a preemption; the lowest last
  std::uint64_t blocks_at_grid_barrier_ = 0, finished_blocks_ = 0;
  std::map<std::uint64_t, std::string> output_;  // by block, so that it does not depend on the workers
};

// Set while a thread runs the pool of workers, so that the threads which oneTBB starts from it are known as the
// emulator's. The caller of pthread_create does not show that if a sanitizer's interceptor stands between.
inline constinit thread_local bool runs_worker_pool = false;

// A permutation of 0 to `count` - 1 that depends only on the seed and the salt. For seed 0 it is the identity.
std::vector<std::uint16_t> seeded_order(std::size_t count, std::uint64_t seed, std::uint64_t salt);

// Device printf's text waits, as on a GPU, until the host synchronises.
void flush_device_output();
// In the child of a fork(), which must not print its parent's text again.
void discard_device_output();

}  // namespace warpsan::emu
