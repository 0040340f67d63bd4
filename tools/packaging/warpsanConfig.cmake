# find_package(warpsan) gives:
#   warpsan::warpsan      the command
#   warpsan::runtime      the runtime library and warpsan's headers, such as <warpsan/gtest.h>
#   warpsan_TOOLKIT_ROOT  the folder that stands in for a CUDA toolkit
#   warpsan_NVCC          its nvcc, to set CMAKE_CUDA_COMPILER with before enable_language(CUDA)
get_filename_component(_warpsan_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(warpsan_TOOLKIT_ROOT "${_warpsan_prefix}/lib/warpsan/cuda")
set(warpsan_NVCC "${warpsan_TOOLKIT_ROOT}/bin/nvcc")

if(NOT TARGET warpsan::runtime)
  add_executable(warpsan::warpsan IMPORTED)
  set_target_properties(warpsan::warpsan PROPERTIES IMPORTED_LOCATION "${_warpsan_prefix}/bin/warpsan")
  add_library(warpsan::runtime SHARED IMPORTED)
  set_target_properties(warpsan::runtime PROPERTIES
    IMPORTED_LOCATION "${_warpsan_prefix}/lib/libwarpsan.so"
    IMPORTED_NO_SONAME ON
    INTERFACE_COMPILE_DEFINITIONS __WARPSAN__=1
    INTERFACE_INCLUDE_DIRECTORIES "${warpsan_TOOLKIT_ROOT}/include")
endif()
unset(_warpsan_prefix)
