warpsan_runtime_part(warpsan_happens_before
  SOURCES async_operations.cpp block_state.cpp call_tags.cpp cluster_barrier.cpp current_access.cpp host_pause.cpp
          host_thread.cpp joint_release.cpp operation_state.cpp proxy_fences.cpp release_acquire.cpp
          split_barriers.cpp thread_states.cpp tick_collection.cpp timeline.cpp
          vector_clock.cpp
  USES warpsan_core)
