// Runs operations in the order that streams and events demand. All functions here are thread-safe.
//
// An operation runs as soon as those that it follows have ended, usually before submit() returns. A kernel that waits
// for the host or for later work is suspended, and resumed later. So is one that works on and on, and may be watching a
// flag meanwhile.
//
// That an operation happens to have ended orders nothing. Happens-before comes only from streams, `after` lists and
// wait(), so a race between two streams is found although their work ran one after the other.
#pragma once

#include <vector>

#include "emu/abi/lane.h"
#include "emu/core/device/operation.h"

namespace warpsan::emu {

// Queues `work` after the stream's newest operation, after its dependencies, and after all that the calling host thread
// has done or waited for. `api` must outlive the run.
OperationRef submit(Stream& stream, Work work, const char* api, Dependencies dependencies = {},
                    const Site* site = current_call_site(), const Replay& replay = {});

// Who queues a nested operation, and so what that follows.
struct Submitter {
  Operation& parent;
  // If this is one of the parent's threads, all that happens before it. If it is null, the caller is the parent's
  // Spawner, and the operation follows the parent's own work and all that was nested in it earlier.
  Lane* lane = nullptr;
};

// As submit(), into a branch of the parent's stream. Nothing runs before this returns.
OperationRef submit_nested(const Submitter& submitter, Stream& branch, Work work, const char* api,
                           Dependencies dependencies, const Site* site, const Replay& replay = {});

// Blocks until the operation has ended, and orders the calling host thread after it. Null is allowed.
void wait(const OperationRef& operation);

// Blocks until the operation has ended, and orders nothing.
void wait_without_ordering(const OperationRef& operation);

// Runs whatever can still run, as the program ends.
void drain();

// As wait() if the operation has ended. Otherwise returns false, and orders nothing.
bool query(const OperationRef& operation);

// While one exists, suspended launches stay so, and the time counts toward no timeout or deadlock. They may be waiting
// for a kernel that is still being compiled.
class DevicePause {
 public:
  DevicePause();
  ~DevicePause();
  DevicePause(const DevicePause&) = delete;
  DevicePause& operator=(const DevicePause&) = delete;
};

// Tells the engine how many host threads could still act. A wait is a deadlock only when none can.
void count_runnable_host_threads(int change);

// Around fork(), so that the child never inherits a device in the middle of a launch. It drops the parent's work.
void lock_queue_for_fork();
void unlock_queue_in_parent();
void reset_queue_in_child();

}  // namespace warpsan::emu
