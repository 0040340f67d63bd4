file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${WARPSAN_PARTS_DIR}/thrust_shim SYMBOLIC)

add_library(warpsan_thrust_shim OBJECT
  algebra_probes.cpp algorithms.cpp choices.cpp chunks.cpp contracts.cpp cub_calls.cpp cub_contracts.cpp fields.cpp
  host_calls.cpp numbers.cpp order_probes.cpp orders.cpp radix_sort.cpp ranges.cpp)
target_include_directories(warpsan_thrust_shim PRIVATE include)
target_link_libraries(warpsan_thrust_shim PRIVATE fmt::fmt TBB::tbb)
target_link_libraries(warpsan_runtime PRIVATE warpsan_thrust_shim)
