add_library(warpsan_support STATIC assertion.cpp files.cpp strings.cpp unicode.cpp)
target_link_libraries(warpsan_support PUBLIC fmt::fmt PRIVATE Boost::headers)
# A checked program may use another version of fmt, and must not find ours.
set_target_properties(warpsan_support PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(warpsan_log STATIC log.cpp)
target_link_libraries(warpsan_log PUBLIC fmt::fmt PRIVATE spdlog::spdlog)

# Clang's lexer is linked statically and hidden. A checked program may bring an LLVM of its own, and loading the shared
# libraries would cost every process more than a short test takes to run.
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(warpsan_lexer STATIC lexer.cpp)
set_target_properties(warpsan_lexer PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(warpsan_lexer SYSTEM PUBLIC ${llvm_prefix}/include)
foreach(name clangLex clangBasic LLVMTargetParser LLVMSupport)
  find_library(WARPSAN_${name}_LIBRARY lib${name}.a PATHS ${llvm_prefix}/lib NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(warpsan_lexer PRIVATE ${WARPSAN_${name}_LIBRARY})
  target_link_options(warpsan_lexer INTERFACE LINKER:--exclude-libs=lib${name}.a)
endforeach()
target_link_options(warpsan_lexer INTERFACE LINKER:--gc-sections)
