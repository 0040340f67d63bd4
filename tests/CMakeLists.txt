find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The tests labelled "engine" also run under the sanitizers ('tools/test --sanitize'). This builds what they link.
add_custom_target(warpsan_engine_tests)
add_dependencies(warpsan_engine_tests warpsan_runtime warpsan_abi_hash)

# Each folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

set_property(DIRECTORY checks PROPERTY LABELS engine)
