#include "tools/nvcc/request.h"

#include <fmt/core.h>

#include "tools/common/failure.h"

namespace warpsan::nvcc {

std::string program_name(const Request& request) {
  const auto is_source = [](const Input& input) { return input.language != Language::none; };
  const auto first = std::ranges::find_if(request.inputs, is_source);
  return first == request.inputs.end() ? "program" : fs::path(first->word).stem().string();
}

void require_not_an_input(const Request& request, const fs::path& output) {
  for (const Input& input : request.inputs) {
    if (is_same_file(input.word, output)) refuse(fmt::format("the output would overwrite the input '{}'", input.word));
  }
}

}  // namespace warpsan::nvcc
