find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(WARPSAN_CONFORMANCE_FLAGS "" CACHE STRING "More nvcc flags for the conformance cases, such as -O3 or -G")

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu)
foreach(case IN LISTS cases)
  string(REGEX REPLACE "(.*)/(.*)\\.cu" "conformance.\\1.\\2" name ${case})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_case.py $<TARGET_FILE:warpsan>
                                ${CMAKE_CURRENT_SOURCE_DIR}/${case} ${WARPSAN_CONFORMANCE_FLAGS})
endforeach()

add_test(NAME conformance.checker COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_case_test.py
                                          $<TARGET_FILE:warpsan>)

# These also run under the sanitizers. Between them they have each kind of error, and each way to order two accesses.
set(engine_cases
  features.atomics_all_types features.cg_tiles_reduce_scan features.device_printf features.virtual_and_recursion
  hopper.bulk_ring_consumers_bad hopper.tensor_multicast_halves hopper.tensor_store_tiles_bad
  memory.device_heap_use_after_free memory.device_pointer_on_host memory.double_free memory.global_negative_index
  memory.local_array_overflow memory.misaligned_float4 memory.uninitialized_shared_second_block
  ordering.cuda_atomic_release_sequence ordering.grid_sync_racy ordering.host_threads_per_thread_racy
  ordering.last_block_no_fence_racy ordering.spinlock_fixed ordering.two_streams_early_event_racy
  races.bitfield_racy races.float4_overlap_racy races.one_reader_left_out_racy races.syncwarp_chain_racy
  races.warp_volatile_reduce_racy
  sync.barrier_trip_counts sync.lock_never_released sync.shuffle_from_exited_lane
  thrust.argsort_permuted_keys_racy thrust.pointer_after_resize_stale thrust.scan_horner_not_associative
  thrust.set_operations_with_repeats thrust.sort_comparator_less_equal)
list(TRANSFORM engine_cases PREPEND conformance.)
set_tests_properties(${engine_cases} PROPERTIES LABELS engine)
