add_library(warpsan_api OBJECT
  actions.cpp allocation.cpp arrays.cpp call.cpp capture.cpp copies.cpp devices.cpp events.cpp graph.cpp
  graph_drawing.cpp graph_launch.cpp graph_nodes.cpp launch.cpp managed.cpp ordering.cpp per_thread.cpp pools.cpp
  properties.cpp streams.cpp textures.cpp)
target_link_libraries(warpsan_api PRIVATE fmt::fmt)
# The time goes into the work that a call queues, so optimising harder only lengthens the build.
target_compile_options(warpsan_api PRIVATE -O1)
target_link_libraries(warpsan_runtime PRIVATE warpsan_api)
