// Workers claim runs of consecutive blocks, and usually run each block to its end in one time slice. A block that waits
// for another stays with its worker, which starts more blocks and gives each one a time slice in every *round*. If
// several rounds bring no progress on any worker, the launch is suspended, and the queue decides whether anything else
// could still help it.
//
// In a launch with clusters, read "cluster" for "block" throughout: workers always take whole ones.
//
// A *persistent* kernel never looks stuck: it works until a flag tells it to stop. So a launch in which no block
// has finished for a while is preempted. The host and other streams then have their turn.
#include "emu/core/scheduler/execution.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <random>
#include <span>
#include <thread>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/cluster.h"
#include "emu/core/scheduler/stacks.h"

namespace warpsan::emu {

struct alignas(64) Worker {
  StackPool stacks;
  std::vector<std::unique_ptr<Cluster>> spare_clusters;
  std::atomic<std::uint64_t> clusters_run = 0;
  bool leads = false;
  // For how long it has run rounds without finishing a block, and when it last added to that.
  std::chrono::steady_clock::duration unfinished_for{};
  std::chrono::steady_clock::time_point last_round;
};

namespace {

// The most that are started and unfinished at once. These are an H100's limits, above those that the modelled device
// reports, so that a program whose blocks wait for each other runs here if it runs there.
constexpr std::uint64_t kResidentThreads = std::uint64_t{kMultiprocessorsOfH100} * kThreadsPerMultiprocessor;
constexpr std::uint64_t kResidentBlocks = std::uint64_t{kMultiprocessorsOfH100} * kBlocksPerMultiprocessor;
// A seed reorders blocks only within windows of this many, since look-back scans rely on a roughly rising order.
constexpr std::uint64_t kOrderWindow = 64;
// Rounds without progress before a worker concludes that its blocks are waiting.
constexpr unsigned kPatience = 4;
// Blocks that keep computing may be waiting for an unstarted block, in a loop that the compiler did not recognise as a
// wait. So after this many rounds in which none finishes, one more is started.
constexpr unsigned kRoundsPerNewBlock = 16;
// How long a worker whose blocks are waiting backs off, to see whether the other workers finish any.
constexpr auto kBackOff = std::chrono::milliseconds(50);
// How long a launch runs until it is first preempted, and from then on. Preemption depends on the clock, so a seed does
// not repeat it. A kernel that could see a flag only through a race is therefore left alone for much longer.
constexpr std::chrono::milliseconds kFirstQuantum(500), kFirstQuantumWithoutFlags(10000), kQuantum(20);
// A round counts for no more than this, so that a stop in a debugger does not use the quantum up.
constexpr std::chrono::steady_clock::duration kLongestRound = std::chrono::milliseconds(250);

struct Pool {
  Pool()
      : workers(settings().jobs),
        limit(tbb::global_control::max_allowed_parallelism, workers.size()),
        arena(static_cast<int>(workers.size())) {
    workers[0].leads = true;
  }

  std::vector<Worker> workers;
  tbb::global_control limit;
  tbb::task_arena arena;
};

struct PendingOutput {
  SpinLock lock;
  std::string text;
};

std::size_t fiber_bytes_for(const Kernel& kernel, Scheduling scheduling) {
  // One size serves most kernels, so that their stacks come from one pool.
  constexpr std::size_t kLeastWarpStack = std::size_t{1} << 20;
  if (scheduling == Scheduling::fiber_for_each_warp)
    return std::bit_ceil(kStackReserveBytes + kLeastWarpStack + kernel.code.warps.stack_bytes);
  // Frames here are several times the size of a GPU's.
  const std::size_t needed = 2 * kernel.code.local_bytes + 16 * device_limits().stack_bytes + (std::size_t{256} << 10);
  return std::bit_ceil(kStackReserveBytes + needed);
}

std::size_t local_bytes_for(const Kernel& kernel, Scheduling scheduling) {
  switch (scheduling) {
    case Scheduling::fiber_for_each_warp: return kernel.code.warps.frame_bytes;
    case Scheduling::work_item_loop: return kernel.code.local_bytes + 1;
    default: return fiber_bytes_for(kernel, scheduling);
  }
}

bool may_read_a_flag(const KernelCode& code) {
  const auto observes = [](const Site* site) {
    return site->kind == SiteKind::volatile_read || site->kind == SiteKind::atomic_read ||
           (site->kind == SiteKind::atomic_write && (site->flags & Site::kResultDropped) == 0);
  };
  return (code.traits & KernelCode::kUnknownCalls) != 0 ||
         std::ranges::any_of(std::span(code.sites, code.site_count), observes);
}

// The cluster that starts at this position in the launch's order.
std::uint64_t cluster_at(std::uint64_t position, std::uint64_t count, std::uint64_t serial) {
  if (settings().seed == 0) return position;
  const std::uint64_t first = position / kOrderWindow * kOrderWindow;
  return first + seeded_order(std::min(kOrderWindow, count - first), settings().seed, serial + first)[position - first];
}

}  // namespace

std::vector<std::uint16_t> seeded_order(std::size_t count, std::uint64_t seed, std::uint64_t salt) {
  std::vector<std::uint16_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (seed != 0) {
    std::minstd_rand engine((seed * 0x9e3779b97f4a7c15 + salt * 0xbf58476d1ce4e5b9) >> 33);
    std::ranges::shuffle(order, engine);
  }
  return order;
}

void flush_device_output() {
  auto& pending = immortal<PendingOutput>();
  std::string text;
  {
    const std::scoped_lock guard(pending.lock);
    text.swap(pending.text);
  }
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
}

void discard_device_output() { std::construct_at(&immortal<PendingOutput>()); }

// One worker's part in one call of run(). It holds several blocks when some wait, and gives each a time slice per
// round.
class Execution::WorkerLoop {
 public:
  WorkerLoop(Execution& execution, Worker& worker) : execution_(execution), worker_(worker) {}

  void run() {
    worker_.stacks.select(execution_.fiber_bytes);
    take_suspended_clusters();
    set_moving(true);
    unsigned idle_rounds = 0;
    while (!execution_.interrupted() && !execution_.preempted_) {
      const Progress progress = clusters_.empty() ? Progress::stuck : execution_.run_round(worker_, clusters_);
      const bool started = start_clusters(clusters_wanted(progress));
      if (!started && clusters_.empty() && progress != Progress::finished) break;

      // A worker that could still start a block is not idle.
      idle_rounds = started || progress >= Progress::moved || can_start() ? 0 : idle_rounds + 1;
      set_moving(idle_rounds < kPatience);
      if (!moving_) {
        if (execution_.moving_workers_ == 0) break;
        sched_yield();
      }
    }
    set_moving(false);
    const std::scoped_lock guard(execution_.lock_);
    std::ranges::move(clusters_, std::back_inserter(execution_.suspended_));
    if (!execution_.preempted_) return;
    while (next_position_ < end_position_) execution_.returned_positions_.push_back(next_position_++);
    std::ranges::sort(execution_.returned_positions_, std::greater());
    execution_.returned_clusters_ = execution_.returned_positions_.size();
  }

 private:
  void set_moving(bool moving) {
    if (moving != moving_) execution_.moving_workers_ += moving ? 1 : -1;
    moving_ = moving;
  }

  [[nodiscard]] bool can_start() const {
    return next_position_ < end_position_ ||
           (execution_.unstarted_clusters() != 0 && execution_.held_clusters_ < execution_.resident_limit_);
  }

  std::size_t clusters_wanted(Progress progress) {
    if (progress == Progress::finished) return 0;
    if (clusters_.empty()) return 1;
    if (progress == Progress::moved) return ++unfinished_rounds_ % kRoundsPerNewBlock == 0 ? 1 : 0;
    if (!can_start() || (!execution_.launch.cooperative && others_finish_clusters())) return 0;
    // A round costs as much as there are blocks, so stuck blocks bring in as many again.
    return progress == Progress::stuck ? clusters_.size() : 1;
  }

  // If other workers finish blocks, ours are waiting for something that comes free in time, such as a lock. Starting
  // more blocks would then only lengthen the queue for it.
  bool others_finish_clusters() {
    const auto clusters_run = [] {
      const std::vector<Worker>& workers = immortal<Pool>().workers;
      return std::transform_reduce(workers.begin(), workers.end(), std::uint64_t{0}, std::plus(),
                                   [](const Worker& each) { return each.clusters_run.load(); });
    };
    const std::uint64_t before = clusters_run();
    const auto end = std::chrono::steady_clock::now() + kBackOff;
    const unsigned self = moving_ ? 1 : 0;
    execution_.backing_off_workers_ += self;
    while (execution_.moving_workers_ > execution_.backing_off_workers_ && clusters_run() == before &&
           std::chrono::steady_clock::now() < end) {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    execution_.backing_off_workers_ -= self;
    return clusters_run() != before;
  }

  // The leader takes them all, because oneTBB does not promise that any other worker will run. After a preemption they
  // are shared out: those that wait in vain are at the front the next time.
  void take_suspended_clusters() {
    const std::scoped_lock guard(execution_.lock_);
    Clusters& suspended = execution_.suspended_;
    const std::size_t share =
        execution_.suspended_share_ == 0 && worker_.leads ? SIZE_MAX : execution_.suspended_share_;
    const auto end = suspended.begin() + static_cast<std::ptrdiff_t>(std::min(share, suspended.size()));
    std::move(suspended.begin(), end, std::back_inserter(clusters_));
    suspended.erase(suspended.begin(), end);
  }

  bool claim_returned_cluster() {
    const std::scoped_lock guard(execution_.lock_);
    if (execution_.returned_positions_.empty()) return false;
    next_position_ = execution_.returned_positions_.back();
    end_position_ = next_position_ + 1;
    execution_.returned_positions_.pop_back();
    --execution_.returned_clusters_;
    return true;
  }

  bool claim_clusters() {
    if (next_position_ < end_position_ || (execution_.returned_clusters_ != 0 && claim_returned_cluster())) return true;
    const std::uint64_t total = execution_.cluster_count_;
    const std::uint64_t claimed = execution_.next_cluster_;
    if (claimed >= total || execution_.held_clusters_ >= execution_.resident_limit_) return false;
    // Neighbouring blocks share cache lines and pages, so a worker takes a run of them.
    const std::uint64_t run =
        std::clamp<std::uint64_t>((total - claimed) / (std::uint64_t{8} * settings().jobs), 1, 512);
    const std::uint64_t length = clusters_.empty() ? run : 1;
    next_position_ = execution_.next_cluster_.fetch_add(length);
    end_position_ = std::min(total, next_position_ + length);
    return next_position_ < end_position_;
  }

  // Skips blocks whose threads would all do nothing. The last claimed block always runs, so that the worker still comes
  // by the check for a timeout.
  void skip_idle_blocks() {
    const Launch& launch = execution_.launch;
    if (launch.kernel->code.is_idle == nullptr || launch.cooperative || launch.cluster.count() != 1 ||
        !lane_observers.empty())
      return;
    for (; next_position_ + 1 < end_position_; ++next_position_) {
      const Geometry geometry =
          geometry_of(launch, cluster_at(next_position_, execution_.cluster_count_, execution_.serial));
      if (!launch.kernel->code.is_idle(launch.parameters.data(), geometry.data())) return;
    }
  }

  bool start_clusters(std::size_t wanted) {
    std::size_t started = 0;
    for (; started < wanted && !execution_.interrupted() && claim_clusters(); ++started) {
      skip_idle_blocks();
      std::unique_ptr<Cluster> cluster;
      if (worker_.spare_clusters.empty()) {
        cluster = std::make_unique<Cluster>();
      } else {
        cluster = std::move(worker_.spare_clusters.back());
        worker_.spare_clusters.pop_back();
      }
      cluster->begin(execution_, cluster_at(next_position_++, execution_.cluster_count_, execution_.serial));
      if (cluster->run_time_slice(worker_.stacks) == Progress::finished) {
        execution_.retire(worker_, std::move(cluster));
      } else {
        ++execution_.held_clusters_;
        clusters_.push_back(std::move(cluster));
      }
      if (next_position_ == end_position_ || next_position_ % 64 == 0) execution_.check_clock(worker_);
    }
    return started != 0;
  }

  Execution& execution_;
  Worker& worker_;
  Clusters clusters_;
  std::uint64_t next_position_ = 0, end_position_ = 0;
  unsigned unfinished_rounds_ = 0;
  bool moving_ = false;
};

Execution::Execution(Operation& operation)
    : operation(operation),
      launch(std::get<Launch>(operation.work)),
      serial(operation.launch_number),
      scheduling(choose_scheduling(launch)),
      fiber_bytes(fiber_bytes_for(*launch.kernel, scheduling)),
      stack_bytes(local_bytes_for(*launch.kernel, scheduling)),
      cluster_count_(launch.grid.count() / launch.cluster.count()),
      resident_limit_(std::min(kResidentBlocks, kResidentThreads / round_up(launch.block.count(), kWarpSize)) /
                      launch.cluster.count()) {
  lay_out_shared_memory();
  static constexpr Variable kParameters{.name = "the kernel's parameters", .space = Space::constant};
  parameters = {.begin = reinterpret_cast<std::uintptr_t>(launch.parameters.data()),
                .size = launch.parameters.size(),
                .variable = &kParameters,
                .space = Space::constant};
}

Execution::~Execution() = default;

void Execution::lay_out_shared_memory() {
  std::vector<const Variable*> variables = shared_variables_of(*launch.kernel);
  const auto dynamic = std::ranges::partition(variables, [](const Variable* each) { return each->size != 0; });
  std::size_t end = 0;
  for (auto each = variables.begin(); each != dynamic.begin(); ++each) {
    const std::size_t offset = round_up(end + kSharedGapBytes, std::max<std::size_t>((*each)->alignment, 32));
    shared_layout.push_back({*each, offset, (*each)->size});
    end = offset + (*each)->size;
  }
  const std::size_t dynamic_offset = round_up(end + kSharedGapBytes, 1024);
  for (const Variable* variable : dynamic) {
    shared_layout.push_back({variable, dynamic_offset, launch.dynamic_shared_bytes});
    end = dynamic_offset + launch.dynamic_shared_bytes;
  }
  shared_window_bytes = end == 0 ? 0 : round_up(end + kSharedGapBytes, 16);
}

Progress Execution::run() {
  Worker& leader = immortal<Pool>().workers[0];
  resumed_at_ = std::chrono::steady_clock::now();
  for (Worker& worker : immortal<Pool>().workers) {
    worker.unfinished_for = {};
    worker.last_round = resumed_at_;
  }
  const bool was_working = preempted_.exchange(false);
  is_persistent_ |= was_working;
  Progress result = Progress::stuck;
  for (bool first = true;; first = false) {
    if (!first || suspended_.empty() || was_working) run_workers();
    leader.stacks.select(fiber_bytes);
    if (timed_out_) hooks::on_timeout(*this);
    if (failed_) {
      for (const auto& cluster : suspended_) cluster->abandon(leader.stacks);
      for (auto& cluster : std::exchange(suspended_, {})) retire(leader, std::move(cluster));
    }
    if (suspended_.empty() && (failed_ || unstarted_clusters() == 0)) break;
    if (preempted_) {
      time_run_ += std::chrono::steady_clock::now() - resumed_at_;
      return Progress::polling;
    }

    // No other worker is running now, so if these rounds bring no progress, the blocks wait for something outside.
    Progress best = Progress::stuck;
    for (unsigned round = 0; round < kPatience && best < Progress::moved; ++round) {
      best = std::max(best, run_round(leader, suspended_));
    }
    if (best < Progress::moved && !interrupted() && !suspended_.empty()) {
      preempted_ = false;
      time_run_ += std::chrono::steady_clock::now() - resumed_at_;
      return std::max(result, best);
    }
    result = Progress::moved;
  }

  auto& pending = immortal<PendingOutput>();
  const std::scoped_lock guard(pending.lock);
  for (const auto& [block, text] : output_) pending.text += text;
  return Progress::finished;
}

void Execution::run_workers() {
  Pool& pool = immortal<Pool>();
  const std::size_t shared_out = is_persistent_ ? suspended_.size() : 0;
  const std::size_t wanted = std::min<std::uint64_t>(pool.workers.size(), unstarted_clusters() + shared_out);
  suspended_share_ = shared_out == 0 ? 0 : (shared_out + wanted - 1) / wanted;
  if (wanted <= 1) {
    WorkerLoop(*this, pool.workers[0]).run();
    return;
  }
  runs_worker_pool = true;
  pool.arena.execute([&] {
    tbb::task_group helpers;
    for (std::size_t i = 1; i < wanted; ++i) helpers.run([&, i] { WorkerLoop(*this, pool.workers[i]).run(); });
    WorkerLoop(*this, pool.workers[0]).run();
    helpers.wait();
  });
  runs_worker_pool = false;
}

Progress Execution::run_round(Worker& worker, Clusters& clusters) {
  Progress best = Progress::stuck;
  for (auto& cluster : clusters) {
    if (interrupted()) break;
    const Progress progress = cluster->run_time_slice(worker.stacks);
    best = std::max(best, progress);
    if (progress == Progress::finished) {
      WARPSAN_CHECK(held_clusters_ != 0);
      --held_clusters_;
      retire(worker, std::move(cluster));
    }
  }
  std::erase(clusters, nullptr);
  check_clock(worker);
  if (best == Progress::moved || best == Progress::polling) preempt_if_persistent(worker);
  return best;
}

void Execution::preempt_if_persistent(Worker& worker) {
  const auto now = std::chrono::steady_clock::now();
  worker.unfinished_for += std::min(kLongestRound, now - std::exchange(worker.last_round, now));
  if (worker.unfinished_for < (is_persistent_ ? kQuantum : kFirstQuantum)) return;
  if (is_persistent_ || worker.unfinished_for >= kFirstQuantumWithoutFlags || may_read_a_flag(launch.kernel->code))
    preempted_ = true;
}

void Execution::end_block(Block& block) {
  hooks::on_block_end(block);
  for (Observer* observer : lane_observers) observer->on_block_end(block);
  if (!launch.cooperative && block.output.empty()) return;
  const std::scoped_lock guard(lock_);
  if (!block.output.empty()) output_[block.number] = std::exchange(block.output, {});
  ++finished_blocks_;
  pass_grid_barrier_if_complete();
}

void Execution::retire(Worker& worker, std::unique_ptr<Cluster> cluster) {
  worker.spare_clusters.push_back(std::move(cluster));
  worker.unfinished_for = {};
  worker.clusters_run.store(worker.clusters_run.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

std::uint64_t Execution::arrive_at_grid_barrier() {
  const std::scoped_lock guard(lock_);
  WARPSAN_CHECK(launch.cooperative && blocks_at_grid_barrier_ + finished_blocks_ < launch.grid.count());
  const std::uint64_t passed = grid_barriers_passed_;
  ++blocks_at_grid_barrier_;
  pass_grid_barrier_if_complete();
  return passed;
}

void Execution::pass_grid_barrier_if_complete() {
  if (blocks_at_grid_barrier_ == 0 || blocks_at_grid_barrier_ + finished_blocks_ < launch.grid.count()) return;
  blocks_at_grid_barrier_ = 0;
  hooks::on_grid_barrier(*this);
  ++grid_barriers_passed_;
}

void Execution::check_clock(const Worker& worker) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - resumed_at_ + time_run_;
  if (settings().timeout_seconds > 0 && elapsed.count() > settings().timeout_seconds) timed_out_ = true;
  if (worker.leads) hooks::on_progress(*this, elapsed.count());
}

void Execution::fail(DeviceFailure failure) {
  set_device_failure(failure);
  failed_ = true;
}

std::vector<const Block*> Execution::waiting_blocks() const {
  std::vector<const Block*> blocks;
  for (const auto& cluster : suspended_) {
    for (const auto& block : cluster->blocks()) {
      if (!cluster->has_ended(*block)) blocks.push_back(block.get());
    }
  }
  std::ranges::sort(blocks, {}, &Block::number);
  return blocks;
}

std::uint64_t Execution::unstarted_clusters() const {
  return cluster_count_ - std::min(cluster_count_, next_cluster_.load()) + returned_clusters_;
}

}  // namespace warpsan::emu
