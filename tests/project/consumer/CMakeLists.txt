# A project that knows of warpsan, and whose race is between a kernel and a .cpp file.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX CUDA)
find_package(warpsan 0.1 REQUIRED)

add_executable(consumer main.cpp kernel.cu)
target_link_libraries(consumer PRIVATE warpsan::runtime)
