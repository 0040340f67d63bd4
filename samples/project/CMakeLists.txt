# An ordinary CUDA project. Nothing in it, or in its sources, knows of warpsan.
cmake_minimum_required(VERSION 3.25)
project(imaging LANGUAGES CXX CUDA)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)
include_directories(include)

add_library(filters STATIC src/blur.cu src/edges.cu src/device_image.cpp)
set_target_properties(filters PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_link_libraries(filters PUBLIC CUDA::cudart)

add_library(levels SHARED src/levels.cu)
set_target_properties(levels PROPERTIES CUDA_ARCHITECTURES native)
target_compile_options(levels PRIVATE -lineinfo -Xptxas=-v -Xcompiler=-Wall)

enable_testing()
include(GoogleTest)
add_executable(imaging_test tests/imaging_test.cpp)
target_link_libraries(imaging_test PRIVATE filters levels GTest::gtest_main)
gtest_discover_tests(imaging_test)
