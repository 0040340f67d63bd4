# A folder shaped like a CUDA toolkit, which is what CMake and Makefiles look for. Its links are all relative.
set(toolkit ${WARPSAN_PARTS_DIR}/cuda)
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64 ${toolkit}/nvvm/libdevice)
file(CREATE_LINK lib64 ${toolkit}/lib SYMBOLIC)
file(CONFIGURE OUTPUT ${toolkit}/nvvm/libdevice/README CONTENT "CMake recognises a toolkit by this folder.\n")

file(CREATE_LINK ../../../../bin/warpsan ${toolkit}/bin/warpsan SYMBOLIC)
set(command nvcc)
configure_file(stand-in.in ${toolkit}/bin/nvcc @ONLY)
set(command c++)
configure_file(stand-in.in ${toolkit}/bin/warpsan-c++ @ONLY)
configure_file(device_query ${toolkit}/bin/__nvcc_device_query COPYONLY)

# Each library is a linker script for the one runtime, so that a program which names several still has one device.
# The runtime has no soname: a program then records its full path, and needs neither an rpath nor LD_LIBRARY_PATH.
set_target_properties(warpsan_runtime PROPERTIES NO_SONAME ON)
foreach(library cudart.so cudart_static.a cudadevrt.a culibos.a cuda.so nvToolsExt.so
                cublas.so cublas_static.a cublasLt.so cublasLt_static.a curand.so curand_static.a
                cufft.so cufft_static.a cusolver.so cusolver_static.a cusparse.so cusparse_static.a
                nvidia-ml.so nvrtc.so)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/lib${library} CONTENT "INPUT(../../../libwarpsan.so)\n")
endforeach()

# 'warpsan env' puts this folder ahead of GCC's own.
file(CONFIGURE OUTPUT ${toolkit}/openmp/lib/libgomp.so CONTENT "INPUT(-l:libomp.so.5)\n")

# Files that the host compiler builds get one include folder, so warpsan's three are merged into it.
file(REMOVE_RECURSE ${toolkit}/include)
foreach(part include detectors_include thrust_shim)
  file(REAL_PATH ${WARPSAN_PARTS_DIR}/${part} source)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${toolkit}/include/${folder})
    file(RELATIVE_PATH target ${toolkit}/include/${folder} ${WARPSAN_PARTS_DIR}/${part}/${header})
    file(CREATE_LINK ${target} ${toolkit}/include/${header} SYMBOLIC)
  endforeach()
endforeach()
