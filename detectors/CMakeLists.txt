file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${WARPSAN_PARTS_DIR}/detectors_include SYMBOLIC)

add_subdirectory(report)
