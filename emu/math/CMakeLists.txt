add_library(warpsan_math OBJECT directed_rounding.cpp narrow_formats.cpp special_functions.cpp xorwow.cpp)
set_source_files_properties(directed_rounding.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
target_link_libraries(warpsan_math PRIVATE Boost::headers)
target_link_libraries(warpsan_runtime PRIVATE warpsan_math)
