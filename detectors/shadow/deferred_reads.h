// Puts off recording the reads of an object that their launch cannot write.
//
// Such a read needs no look at shadow memory, provided that every earlier write of the object happens before the
// launch, and that the bytes are defined. Both are known for the object as a whole. The read matters again only to a
// later write that does not follow the launch, and a correct program seldom makes one. So the read is only added to a
// log (read_log.h), which mostly means counting up a run. The log is then
//
//   - dropped, once everything that is still to come follows the launch: when the host has waited for it;
//   - or recorded in shadow memory, before an operation that may write the object and does not follow the launch, or
//     when logs take too much room.
//
// Nothing is lost by this. A recorded log names every thread and site that a report might need.
#pragma once

#include <memory>
#include <vector>

#include "detectors/shadow/read_log.h"

namespace warpsan::detect {

// What an object's Shadow keeps for this.
struct DeferredReads {
  std::vector<std::unique_ptr<ReadLog>> logs;  // the oldest first
  std::atomic<bool> has_logs = false;
  bool is_listed = false;  // among the objects that have logs, or for which they are futile
  // The first so many logs happen before this point, at which a writer ends.
  struct Checked {
    std::size_t logs = 0;
    std::uint64_t timeline = 0, sequence = 0;
  } checked;
  // Its logs have had to be recorded for want of room, and the next would fare no better until the host waits.
  bool is_futile = false;
  std::atomic<Time> last_writer;  // the first time of the latest activity that may have written the object
};

// The logs of one Block.
class BlockReadLogs {
 public:
  // Call it whenever the block resumes.
  void refresh();

  // These return false if they have not deferred the read. The first only takes the commonest cases, and makes no call.
  [[gnu::always_inline]] bool try_defer_quickly(const WarpAccess& read) {
    SiteState& site = sites_[read.site.id % sites_.size()];
    if (site.site != &read.site || site.object != &read.object || read.end > site.limit) return false;
    if (site.run->extend(read) || site.log->stands_for(read)) [[likely]] {
      return true;
    }
    if (!read.pattern.is_interned || !site.log->has_room()) return false;
    site.begin_run(read, {});
    return true;
  }
  [[gnu::always_inline]] bool try_defer(const WarpAccess& read) {
    SiteState* site = open_site_for(read);
    if (site == nullptr) return false;
    if (try_defer_quickly(read) || (site->scattered != nullptr && site->scattered->extend(read))) return true;
    site->scattered = &site->log->add_scattered();
    site->scattered->begin(read);
    return true;
  }
  // For an interned pattern.
  [[gnu::always_inline]] bool try_defer_run(const WarpAccess& read, Repetition repetition) {
    SiteState* site = open_site_for(read);
    if (site != nullptr && !site->run->extend(read, repetition) && !site->log->stands_for(read))
      site->begin_run(read, repetition);
    return site != nullptr;
  }

 private:
  struct ObjectState {
    const emu::Object* object = nullptr;
    ReadLog* log = nullptr;  // null if its reads are not deferred
    std::size_t limit = 0;   // the bytes before this offset are defined
    bool is_at_undefined_byte = false;
  };
  struct SiteState {
    const emu::Site* site = nullptr;
    const emu::Object* object = nullptr;
    std::size_t limit = 0;
    ReadLog* log = nullptr;
    ReadLog::Run *run = nullptr, *run_before = nullptr;  // the site's last two
    ReadLog::Scattered* scattered = nullptr;

    [[gnu::always_inline]] void begin_run(const WarpAccess& read, Repetition repetition) {
      if (run->count == 0 || !run_before->absorb(*run)) run_before = std::exchange(run, &log->add_run());
      *run = {read, repetition};
    }
  };

  // Null unless the read can be deferred. Its log then has room.
  [[gnu::always_inline]] SiteState* open_site_for(const WarpAccess& read) {
    SiteState& site = sites_[read.site.id % sites_.size()];
    const bool is_open =
        site.site == &read.site && site.object == &read.object && read.end <= site.limit && site.log->has_room();
    return is_open || open(site, read) ? &site : nullptr;
  }
  bool open(SiteState& site, const WarpAccess& read);
  void close_sites();

  std::uint64_t generation_ = 0;
  std::vector<ObjectState> objects_;
  std::array<SiteState, 1024> sites_{};
  std::vector<SiteState*> open_sites_;
  ReadLog::Run no_run_;
};

inline BlockReadLogs& read_logs_of(const BlockState& state) { return *state.read_logs; }

// A launch is about to run, or to go on running.
void prepare_logs_for(OperationState& launch);
// An access that no kernel makes is about to write the object.
void prepare_logs_for_write(const emu::Object& object, const Activity& writer, const VectorClock& clock);
// Every operation that has been queued has ended, and `clock` is that of the only host thread.
void drop_logs_before(const VectorClock& clock);
// Before a collection, which needs all ticks to be in shadow memory.
void record_all_logs();
void drop_logs_of(const emu::Object& object);

}  // namespace warpsan::detect
