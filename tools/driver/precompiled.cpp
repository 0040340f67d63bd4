#include "tools/driver/precompiled.h"

#include <cctype>
#include <functional>
#include <set>
#include <span>

#include "emu/support/files.h"
#include "emu/support/lexer.h"
#include "tools/common/installation.h"

namespace warpsan::driver {
namespace {

Words user_folders(const nvcc::Request& request) {
  Words folders = request.include_folders;
  append(folders, request.system_folders);
  return folders;
}

// The name in the "#include <name>" that `tokens` start with, which are then moved past it. Empty for anything else.
std::string_view take_angled_include(std::span<const SourceToken>& tokens) {
  if (tokens.size() < 3 || tokens[0].text != "#" || tokens[1].text != "include" || tokens[2].text != "<") return {};
  const auto ends_name = [](const SourceToken& token) { return token.text == ">" || token.starts_line; };
  const auto close = std::ranges::find_if(tokens.subspan(3), ends_name);
  if (close == tokens.end() || close->starts_line) return {};
  const std::string_view name(tokens[2].text.end(), close->text.begin());
  tokens = {close + 1, tokens.end()};
  return name;
}

bool headers_may_read(std::string_view flag) {
  const std::string_view name = flag.substr(2, flag.find_first_of("=(") - 2);
  return starts_with_any(name, {"_", "NDEBUG", "CUDA", "CUB", "CCCL", "LIBCU", "NV", "THRUST", "WARPSAN"}) ||
         std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; });
}

}  // namespace

bool begins_by_including(std::string_view header, std::string_view source, const nvcc::Request& request) {
  const std::vector<SourceToken> tokens = lex_cxx(source);
  std::span<const SourceToken> rest = tokens;
  for (std::string_view name = take_angled_include(rest); !name.empty(); name = take_angled_include(rest)) {
    if (name == header) return true;
    const auto has_it = [name](const fs::path& folder) { return is_present(folder / name); };
    const bool is_known = contains(name, "/") ? starts_with_any(name, {"thrust/", "cub/"})
                                              : std::ranges::none_of(user_folders(request), has_it);
    if (!is_known) break;
  }
  return false;
}

fs::path precompiled_header_for(const nvcc::Input& source, const nvcc::Request& request) {
  const std::string text = request.forced_includes.empty() ? try_read_file(source.word).value_or("") : "";
  // The header that takes longest comes first.
  for (const auto& [header, stand_in] :
       {std::pair("cub/cub.cuh", "cub.h"), std::pair("thrust/device_vector.h", "vectors.h")}) {
    if (begins_by_including(header, text, request)) return installation::precompiled_headers() / stand_in;
  }
  return installation::precompiled_headers() / "prelude.h";
}

bool may_come_from_precompiling(std::string_view errors, const nvcc::Input& source, const nvcc::Request& request) {
  // The prelude comes first in any case. A library's header has moved ahead of the file's other includes.
  return precompiled_header_for(source, request).filename() != "prelude.h" ||
         contains(errors, installation::precompiled_headers().string());
}

Words macros_for_headers(const nvcc::Request& request) {
  Words macros = request.macros;
  std::erase_if(macros, std::not_fn(headers_may_read));
  return macros;
}

bool is_shadowed(const Words& files, const nvcc::Request& request) {
  for (const fs::path folder : user_folders(request)) {
    std::set<std::string, std::less<>> entries;
    std::error_code error;
    for (fs::directory_iterator each(folder, error), end; each != end; each.increment(error)) {
      entries.insert(each->path().filename());
    }
    // Any tail of a path may be how the header was named.
    for (const std::string_view file : files) {
      for (std::size_t slash = file.find('/'); slash != std::string_view::npos; slash = file.find('/', slash + 1)) {
        const std::string_view tail = file.substr(slash + 1);
        if (entries.contains(tail.substr(0, tail.find('/'))) && fs::is_regular_file(folder / tail, error)) return true;
      }
    }
  }
  return false;
}

}  // namespace warpsan::driver
