# One target, so that the compiler sees the scheduler and its callers together.
warpsan_runtime_part(warpsan_core
  SOURCES memory/batches.cpp memory/host_stacks.cpp memory/instances.cpp memory/modules.cpp memory/objects.cpp
          memory/pages.cpp memory/permissions.cpp memory/touched_pages.cpp
          device/device.cpp
          scheduler/barriers.cpp scheduler/block.cpp scheduler/cluster.cpp scheduler/execution.cpp
          scheduler/mechanism.cpp scheduler/stacks.cpp scheduler/warp_scheduler.cpp scheduler/warps.cpp
          scheduler/work_item_loop.cpp
          instructions/address_patterns.cpp instructions/async_copies.cpp instructions/atomics.cpp
          instructions/bulk_copies.cpp instructions/debug_calls.cpp instructions/device_calls.cpp
          instructions/matrix_products.cpp instructions/printf.cpp
          instructions/sync_steps.cpp instructions/warp_instructions.cpp
          streams/own_thread.cpp streams/queue.cpp
          tiles/boxes.cpp tiles/matrix_product.cpp tiles/matrix_ranges.cpp tiles/reductions.cpp
          tiles/tensor_core_sum.cpp tiles/tensor_map.cpp
          vectors/vector_code.cpp
  USES warpsan_support Boost::context TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
# For atomics of 16 bytes.
target_compile_options(warpsan_core PRIVATE -mcx16)
