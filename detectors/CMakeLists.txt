file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${WARPSAN_PARTS_DIR}/detectors_include SYMBOLIC)

add_subdirectory(report)
add_subdirectory(trace)
add_subdirectory(debug)

add_library(warpsan_detectors OBJECT
  access/admission.cpp access/atomic_ops.cpp access/plain.cpp access/relaxed.cpp access/runs.cpp access/undefined.cpp
  findings/collector.cpp findings/memory_faults.cpp findings/race_causes.cpp findings/races.cpp
  findings/sync_faults.cpp findings/words.cpp
  host/entry_points.cpp host/host_thread.cpp host/interceptors.cpp
  order/accessor.cpp order/call_tags.cpp order/clock.cpp order/release_acquire.cpp order/timeline.cpp order/watches.cpp
  shadow/history.cpp shadow/record.cpp shadow/shadow.cpp
  containers.cpp contracts.cpp operations.cpp progress.cpp session.cpp transfers.cpp)
# An interceptor tells the runtime's own calls by its return address, so it must not be inlined into them.
set_source_files_properties(host/interceptors.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(warpsan_detectors PUBLIC warpsan_core warpsan_report)
target_link_libraries(warpsan_runtime PRIVATE warpsan_detectors)

# The checks that the lowering pass inlines into kernels.
set(fast_path ${WARPSAN_PARTS_DIR}/fast_path.bc)
add_custom_command(OUTPUT ${fast_path}
  COMMAND ${WARPSAN_CLANG} -std=c++20 -O2 -fPIC -fno-plt -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers -emit-llvm -c
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/emu/include -I${CMAKE_CURRENT_SOURCE_DIR}/include
          -MD -MF fast_path.d ${CMAKE_CURRENT_SOURCE_DIR}/access/inlined.cpp -o ${fast_path}
  DEPENDS access/inlined.cpp
  DEPFILE fast_path.d
  VERBATIM)
# Never built. It tells linters and editors how to read the file.
add_library(warpsan_fast_path_source OBJECT EXCLUDE_FROM_ALL access/inlined.cpp)
target_compile_options(warpsan_fast_path_source PRIVATE -Wno-missing-field-initializers)
add_custom_target(warpsan_fast_path ALL DEPENDS ${fast_path})
