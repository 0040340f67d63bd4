# A project that knows of warpsan, and whose race is between a kernel and a .cpp file.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX CUDA)
find_package(warpsan 0.1 REQUIRED)
find_package(GTest REQUIRED)

add_library(kernel OBJECT kernel.cu)
target_link_libraries(kernel PUBLIC warpsan::runtime)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kernel)
add_executable(assertions assertions.cpp)
target_link_libraries(assertions PRIVATE kernel GTest::gtest_main)
