# A project that links the driver and the libraries whose calls are only declared, by FindCUDAToolkit's targets.
cmake_minimum_required(VERSION 3.25)
project(linked C)
find_package(CUDAToolkit REQUIRED)
add_executable(linked linked.c)
target_link_libraries(linked PRIVATE CUDA::cuda_driver CUDA::cufft CUDA::cusolver CUDA::cusparse CUDA::nvml CUDA::nvrtc)
