// The handlers of fork(). It waits until no thread is inside a call, and the child drops its parent's work and errors.
#pragma once

namespace warpsan::api {

void lock_for_fork();
void unlock_in_parent();
void reset_in_child();

}  // namespace warpsan::api
