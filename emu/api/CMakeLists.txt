add_library(warpsan_api OBJECT
  actions.cpp allocation.cpp arrays.cpp batched_copies.cpp call.cpp capture.cpp child_launches.cpp clusters.cpp
  conditionals.cpp contexts.cpp copies.cpp device_runtime.cpp devices.cpp edges.cpp events.cpp graph.cpp
  graph_drawing.cpp graph_launch.cpp graph_nodes.cpp graph_replay.cpp kernel_attributes.cpp launch.cpp managed.cpp
  ordering.cpp per_thread.cpp pools.cpp properties.cpp streams.cpp textures.cpp)
add_library(warpsan_driver_api OBJECT
  driver/clusters.cpp driver/contexts.cpp driver/copies.cpp driver/devices.cpp driver/entry_points.cpp
  driver/forwarded.cpp driver/graph_nodes.cpp driver/kernels.cpp driver/memory.cpp driver/results.cpp
  driver/tensor_maps.cpp driver/virtual_memory.cpp)
add_library(warpsan_absent_api OBJECT absent.cpp)

foreach(part warpsan_api warpsan_driver_api warpsan_absent_api)
  target_link_libraries(${part} PRIVATE fmt::fmt)
  # The time goes into the work that a call queues, so optimising harder only lengthens the build.
  target_compile_options(${part} PRIVATE -O1)
  target_link_libraries(warpsan_runtime PRIVATE ${part})
endforeach()
