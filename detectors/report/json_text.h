#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "emu/support/unicode.h"

namespace warpsan::report {

using Json = nlohmann::ordered_json;

// JSON must be UTF-8, and paths and names need not be.
inline void repair_strings(Json& value) {
  std::vector<Json*> pending = {&value};
  while (!pending.empty()) {
    Json& next = *pending.back();
    pending.pop_back();
    if (next.is_string()) next = to_utf8(next.get_ref<const std::string&>());
    if (!next.is_structured()) continue;
    for (Json& part : next) pending.push_back(&part);
  }
}

inline std::string json_text(Json value, int indent = 2) {
  repair_strings(value);
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpsan::report
