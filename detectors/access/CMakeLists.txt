warpsan_runtime_part(warpsan_access
  SOURCES async_copies.cpp bulk_copies.cpp elements.cpp host.cpp matrix_products.cpp mbarriers.cpp operand_reports.cpp
          operands.cpp plain.cpp relaxed.cpp strided.cpp tiles.cpp
          transfers.cpp warp_atomics.cpp warp_copies.cpp warp_reads.cpp warp_updates.cpp warp_writes.cpp writable_objects.cpp
  USES warpsan_race warpsan_memory warpsan_uninitialized)

# The checks that the compiler inlines into kernels.
set(fast_path ${WARPSAN_PARTS_DIR}/fast_path.bc)
add_custom_command(OUTPUT ${fast_path}
  COMMAND ${WARPSAN_CLANG} -std=c++20 -O2 -fPIC -fno-plt -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers -emit-llvm -c
          $<$<BOOL:${WARPSAN_SANITIZE}>:-DWARPSAN_DEBUG_CHECKS>
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/emu/include -I${PROJECT_SOURCE_DIR}/detectors/include
          -MD -MF fast_path.d ${CMAKE_CURRENT_SOURCE_DIR}/inlined.cpp -o ${fast_path}
  DEPENDS inlined.cpp
  DEPFILE fast_path.d
  COMMAND_EXPAND_LISTS VERBATIM)
# Never built. It tells linters and editors how to read the file.
add_library(warpsan_fast_path_source OBJECT EXCLUDE_FROM_ALL inlined.cpp)
add_custom_target(warpsan_fast_path ALL DEPENDS ${fast_path})
