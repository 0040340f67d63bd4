# Findings, policy and formats: shared by checked programs and the command.
add_library(warpsan_report STATIC
  access_patterns.cpp expression.cpp guides.cpp json.cpp junit.cpp ledger.cpp names.cpp outcome.cpp painter.cpp policy.cpp
  publisher.cpp sarif.cpp sources.cpp suppression.cpp text.cpp variants.cpp)
target_link_libraries(warpsan_report PUBLIC warpsan_support PRIVATE warpsan_lexer nlohmann_json::nlohmann_json Boost::headers)
target_compile_definitions(warpsan_report PRIVATE WARPSAN_VERSION="${PROJECT_VERSION}")
# A checked program may use another version of nlohmann/json or fmt, and must not find ours.
set_target_properties(warpsan_report PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
