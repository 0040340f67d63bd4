// The text of the JSON and SARIF reports.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpsan::report {

using Json = nlohmann::ordered_json;

// JSON must be UTF-8, and paths and names need not be. What is invalid becomes U+FFFD.
inline std::string json_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpsan::report
