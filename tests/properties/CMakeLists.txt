# Properties of warpsan's own parsers. property.h says how they are written, repeated and fuzzed.
option(WARPSAN_FUZZ "Also build properties_fuzz, a libFuzzer target; use it with WARPSAN_SANITIZE" OFF)

# The PTX parser is compiled again here, because the library that holds it needs all of LLVM.
add_library(properties_checks OBJECT
  nvcc_flags.cpp options.cpp property.cpp ptx.cpp suppressions.cpp text.cpp
  ${PROJECT_SOURCE_DIR}/emu/compiler/ptx/parser.cpp)
target_link_libraries(properties_checks PUBLIC warpsan_nvcc warpsan_options)
add_executable(properties seeded_main.cpp)
target_link_libraries(properties PRIVATE properties_checks)
target_compile_options(properties_checks PUBLIC -O0)

foreach(subject nvcc_flags options ptx suppressions text)
  add_test(NAME properties.${subject} COMMAND properties ${subject})
endforeach()

# Compiled in every build, so that it cannot fall behind.
add_library(properties_fuzz_main OBJECT fuzz_main.cpp)
target_link_libraries(properties_fuzz_main PRIVATE properties_checks)

if(WARPSAN_FUZZ)
  foreach(target properties_checks warpsan_common warpsan_nvcc warpsan_options warpsan_report warpsan_support)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(properties_fuzz)
  target_link_libraries(properties_fuzz PRIVATE properties_fuzz_main properties_checks)
  target_link_options(properties_fuzz PRIVATE -fsanitize=fuzzer)
endif()
