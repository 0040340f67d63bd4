find_package(Eigen3 3.4 REQUIRED NO_MODULE)

warpsan_runtime_part(warpsan_libraries
  SOURCES common/arrays.cpp common/library.cpp common/operands.cpp common/stream_call.cpp
          blas/gemm_types.cpp blas/handle.cpp blas/level1.cpp blas/level2.cpp blas/level3.cpp blas/lt_descriptors.cpp
          blas/lt_matmul.cpp blas/missing.cpp blas/parameters.cpp blas/transfers.cpp
          random/generators.cpp
  USES fmt::fmt)
# Apart from the rest, because only this part's speed matters, and Eigen makes it slow to compile.
warpsan_runtime_part(warpsan_algebra
  SOURCES algebra/epilogue.cpp algebra/matrices.cpp algebra/products.cpp algebra/vectors.cpp
  USES Eigen3::Eigen)
target_compile_options(warpsan_libraries PRIVATE -O1)

# Eigen is all headers, so it adds no library, thread or start-up work to a checked program. In a namespace of its own,
# its symbols cannot be mistaken for those of an Eigen that the program uses.
target_compile_definitions(warpsan_algebra PRIVATE Eigen=warpsan_eigen EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
