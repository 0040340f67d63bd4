add_library(warpsan_core OBJECT
  barriers.cpp block.cpp device_calls.cpp execution.cpp listener.cpp memory.cpp pages.cpp printf.cpp program.cpp
  queue.cpp stacks.cpp sweeps.cpp warps.cpp)
target_compile_options(warpsan_core PUBLIC -fno-semantic-interposition -fno-plt -ftls-model=initial-exec -Wno-missing-field-initializers)
target_link_libraries(warpsan_core PUBLIC Boost::context TBB::tbb Threads::Threads)
target_link_libraries(warpsan_runtime PRIVATE warpsan_core)
