# Options, policy and renderers: shared by checked programs and the command.
add_library(warpsan_report STATIC
  expression.cpp files.cpp json.cpp junit.cpp ledger.cpp names.cpp option_sources.cpp option_table.cpp outcome.cpp
  painter.cpp policy.cpp publisher.cpp sarif.cpp sources.cpp strings.cpp suppression.cpp text.cpp unicode.cpp)
target_link_libraries(warpsan_report PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json Boost::headers)
set_source_files_properties(sarif.cpp PROPERTIES COMPILE_DEFINITIONS WARPSAN_VERSION="${PROJECT_VERSION}")
# A checked program may use another version of nlohmann/json or fmt, and must not find ours.
set_target_properties(warpsan_report PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Findings are built with designated initialisers that leave most fields empty.
target_compile_options(warpsan_report PUBLIC -Wno-missing-field-initializers)

# The life of a checked process.
add_library(warpsan_run OBJECT endings.cpp load_order.cpp log.cpp run.cpp)
target_link_libraries(warpsan_run PUBLIC warpsan_report Threads::Threads ${CMAKE_DL_LIBS} PRIVATE spdlog::spdlog)
# Its exit and signal handlers must outlive a dlclose().
target_link_options(warpsan_run INTERFACE LINKER:-z,nodelete)
target_link_libraries(warpsan_runtime PRIVATE warpsan_run)
