file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${WARPSAN_PARTS_DIR}/include SYMBOLIC)

execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_include_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(warpsan_llvm INTERFACE)
target_include_directories(warpsan_llvm SYSTEM INTERFACE ${llvm_include_dir})
target_link_libraries(warpsan_llvm INTERFACE ${llvm_library})
# The passes spend their time inside libLLVM, so optimising them only lengthens the build.
target_compile_options(warpsan_llvm INTERFACE -O1)

add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(math)
add_subdirectory(ptx)
add_subdirectory(lower)
