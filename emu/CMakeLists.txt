file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${WARPSAN_PARTS_DIR}/include SYMBOLIC)

add_subdirectory(support)
add_subdirectory(math)
add_subdirectory(compiler)
add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(libraries)
