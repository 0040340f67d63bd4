// The rules of docs/hopper.md for one launch: cluster barriers, mbarriers, bulk copies and matrix products.
//
// An asynchronous operation is a thread of its own. It starts with the clocks of the thread that starts it, and a wait
// adds only the operation's own epochs to a clock.
#pragma once

#include <set>

#include "tests/reference/memory.h"

namespace reference {

class ClusterRules {
 public:
  // `last_thread_id` counts the threads of the whole program.
  ClusterRules(const Step& launch, Grid& grid, Memory& memory, unsigned& last_thread_id);

  // Returns false if the event is none of these rules' concern.
  bool try_run(const Event& event);
  [[nodiscard]] const VectorClock& all_operations() const { return all_operations_; }

 private:
  struct Phase {
    Thread arrived;
    VectorClock from_peers;  // only a wait of cluster scope acquires this
  };

  // What a thread's waits for groups will cover.
  template <class Operations>
  struct Groups {
    Operations started;                 // all so far
    std::vector<Operations> committed;  // `started`, as it was at each commit

    void commit() { committed.push_back(started); }
    [[nodiscard]] Operations covered_by_wait(unsigned pending) const {
      return committed.size() > pending ? committed[committed.size() - 1 - pending] : Operations();
    }
  };
  struct Stores {
    VectorClock reads, writes;
  };
  struct Products {
    VectorClock reads, performed;
  };
  struct WarpStore {
    Epoch read, write;
    std::set<unsigned> threads;
  };

  Thread start_operation(const Thread& thread);
  Epoch touch(Thread& operation, Range range, Access access);
  [[nodiscard]] unsigned number_of(unsigned block) const { return first_block_ + block; }
  Phase& phase_at(unsigned block, const Instruction& step) { return phases_[{block, step.barrier, step.phase}]; }

  void arrive_at_cluster_barrier(Thread& thread, const Instruction& arrival);
  void arrive_at_mbarrier(Thread& thread, const Instruction& arrival, unsigned block);
  void pass_mbarrier(Thread& thread, const Instruction& wait, unsigned block);
  void start_load(const Thread& thread, const Instruction& copy, const Event& event);
  void start_store(const Thread& thread, const Instruction& copy, const Event& event);
  void start_product(const Instruction& product, const Event& event);

  const Step& launch_;
  Grid& grid_;
  Memory& memory_;
  unsigned& last_thread_id_;
  unsigned first_block_ = 0;
  std::map<unsigned, unsigned> block_of_;  // by the id of a thread or an operation
  VectorClock all_operations_;

  std::map<std::pair<unsigned, unsigned>, Thread> cluster_phases_;  // by cluster and phase
  std::map<std::array<unsigned, 3>, Phase> phases_;                 // by block, mbarrier and phase
  std::map<unsigned, Groups<Stores>> stores_;                       // by thread id
  std::map<unsigned, Groups<Products>> products_;                   // likewise
  std::map<std::array<unsigned, 5>, WarpStore> last_stores_;        // by block, warp and operands
  std::set<std::array<unsigned, 3>> started_products_;              // by instruction, block and warpgroup
};

}  // namespace reference
