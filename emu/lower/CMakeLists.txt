add_executable(warpsan-lower
  accesses.cpp binding.cpp builtins.cpp device_side.cpp function_lowering.cpp gpu_semantics.cpp host_side.cpp loops.cpp
  main.cpp marks.cpp origins.cpp passes.cpp provenance.cpp retarget.cpp runtime_calls.cpp tables.cpp variables.cpp)
set_target_properties(warpsan-lower PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPSAN_PARTS_DIR})
target_link_libraries(warpsan-lower PRIVATE warpsan_llvm warpsan_ptx)
# Parsing LLVM's headers is most of the cost of building each of these files.
set_target_properties(warpsan-lower PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
