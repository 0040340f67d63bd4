add_library(warpsan_ptx STATIC
  builtin_variables.cpp collective.cpp emitter.cpp floating.cpp integer.cpp memory.cpp parser.cpp translate.cpp)
target_link_libraries(warpsan_ptx PRIVATE warpsan_llvm)
