# Each .ll file tests one pass on small IR, in LLVM's own way: lit runs its RUN lines, and FileCheck matches the output.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_file(WARPSAN_LIT NAMES lit.py lit HINTS ${llvm_prefix}/build/utils/lit ${llvm_prefix}/bin REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *.ll)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_test(NAME compiler.${name}
           COMMAND Python3::Interpreter -B ${WARPSAN_LIT} --verbose --workers 1 ${test}
                   -Dlower=$<TARGET_FILE:warpsan-lower> -Dllvm_tools=${llvm_prefix}/bin
                   -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()

add_executable(compiler_abi_test abi_test.cpp)
target_link_libraries(compiler_abi_test PRIVATE warpsan_compiler_base warpsan_llvm GTest::gtest_main)
add_test(NAME compiler.abi COMMAND compiler_abi_test)
