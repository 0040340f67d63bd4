execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_include_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(warpsan_llvm INTERFACE)
target_include_directories(warpsan_llvm SYSTEM INTERFACE ${llvm_include_dir})
target_link_libraries(warpsan_llvm INTERFACE ${llvm_library})
# The passes spend their time inside libLLVM, so optimising them only lengthens the build.
target_compile_options(warpsan_llvm INTERFACE -O1)

add_subdirectory(ptx)

add_library(warpsan_lower_debug OBJECT debug_hooks.cpp debug_info.cpp debug_types.cpp debug_variables.cpp parameter_flow.cpp)
target_link_libraries(warpsan_lower_debug PRIVATE warpsan_llvm)

add_executable(warpsan-lower
  accesses.cpp binding.cpp builtins.cpp device_side.cpp function_lowering.cpp gpu_semantics.cpp host_side.cpp
  idle_blocks.cpp lane_loop.cpp library_folding.cpp loops.cpp main.cpp marks.cpp origins.cpp passes.cpp progressions.cpp
  provenance.cpp retarget.cpp runs.cpp runtime_calls.cpp strides.cpp tables.cpp variables.cpp)
set_target_properties(warpsan-lower PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPSAN_PARTS_DIR})
target_link_libraries(warpsan-lower PRIVATE warpsan_llvm warpsan_lower_debug warpsan_ptx)
