// The reference detector's memory. It keeps every access, and compares a new one with all that it could conflict with.
#pragma once

#include <unordered_map>

#include "tests/reference/reference_detector.h"
#include "tests/reference/threads.h"

namespace reference {

enum class Agent : std::uint8_t {
  thread,
  async_copy,   // cp.async
  async_store,  // st.async
  async_proxy,  // a bulk copy or a wgmma
};

struct Access {
  bool writes = false, relaxed = false, is_volatile = false;
  bool observes = false;  // it is a relaxed read whose value is used
  Scope scope = Scope::system;
  bool non_coherent = false;
  Agent agent = Agent::thread;

  bool after_observer = false;  // it is plain, and an access that observes the same byte happens before it
  Epoch epoch;
  bool is_overtaken = false;  // see Memory::check()
  Place place;
  unsigned warp = 0;
  unsigned step = 0, instruction = 0;
  Tag tag;
};

struct Release {
  Place place;
  Scope scope;
  ScopedClocks clocks;
};

// Some bytes of global memory, or of one block's shared memory.
struct Range {
  static constexpr unsigned kInGlobalMemory = 0;

  unsigned block, offset, size;
};

class Memory {
 public:
  explicit Memory(const Program& program) : program_(program) {}

  // Says which instruction makes the next accesses.
  void move_to(unsigned step, unsigned instruction) { std::tie(step_, instruction_) = std::pair(step, instruction); }
  void touch(Thread& thread, Range range, Access current);
  std::vector<Release>& release_sequence_at(Range word) { return byte_at(word.block, word.offset).release_sequence; }
  void add_proxy_fence(Thread& thread) { proxy_fences_.push_back({thread.clock.advance(thread.id), thread.clock}); }

  // The program has ended.
  Verdict finish();

 private:
  struct Byte {
    Location location;
    std::vector<Access> plain_reads, others;  // apart, so that reads need not be compared with each other
    std::vector<Release> release_sequence;
    bool races = false;
  };

  struct ProxyFence {
    Epoch epoch;
    VectorClock before;
  };

  Byte& byte_at(unsigned block, unsigned offset);
  void add_race(Byte& byte, const Access& one, const Access& other);
  void check(Byte& byte, Access current, const Thread& thread);
  void check_calls(Byte& byte);
  [[nodiscard]] bool is_ordered(const Byte& byte, const Access& previous, const Access& current,
                                const Thread& thread) const;
  [[nodiscard]] bool may_be_source_for_a_barrier(const Access& read) const;
  [[nodiscard]] bool may_pass_for_one_tag(const Access& one, const Access& other) const;

  const Program& program_;
  unsigned step_ = 0, instruction_ = 0;
  Verdict verdict_;
  std::vector<ProxyFence> proxy_fences_;
  std::unordered_map<std::uint64_t, Byte> bytes_;  // by Range::block and offset
};

}  // namespace reference
