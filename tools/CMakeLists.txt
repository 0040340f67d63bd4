file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gdb ${WARPSAN_PARTS_DIR}/gdb SYMBOLIC)

add_subdirectory(trace)
add_subdirectory(warpsan)
add_subdirectory(toolkit)
add_subdirectory(packaging)
add_subdirectory(bench)
