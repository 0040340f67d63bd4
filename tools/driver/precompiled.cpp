#include "tools/driver/precompiled.h"

#include <cctype>
#include <functional>
#include <set>

#include "tools/common/installation.h"

namespace warpsan::driver {
namespace {

Words user_folders(const nvcc::Request& request) {
  Words folders = request.include_folders;
  append(folders, request.system_folders);
  return folders;
}

void skip_past(std::string_view& text, std::string_view end) {
  const std::size_t at = text.find(end);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
}

void skip_space_and_comments(std::string_view& text) {
  while (!text.empty()) {
    if (text.starts_with("//")) {
      skip_past(text, "\n");
    } else if (text.starts_with("/*")) {
      text.remove_prefix(2);
      skip_past(text, "*/");
    } else if (std::isspace(static_cast<unsigned char>(text.front())) != 0) {
      text.remove_prefix(1);
    } else {
      return;
    }
  }
}

bool headers_may_read(std::string_view flag) {
  const std::string_view name = flag.substr(2, flag.find_first_of("=(") - 2);
  return starts_with_any(name, {"_", "NDEBUG", "CUDA", "CUB", "CCCL", "LIBCU", "NV", "THRUST", "WARPSAN"}) ||
         std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; });
}

}  // namespace

bool begins_with_device_vector(std::string_view source, const nvcc::Request& request) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  for (skip_space_and_comments(source); starts_with_any(source, {"#include <", "#include<"});
       skip_space_and_comments(source)) {
    const std::string_view name = between(source, "<", ">");
    if (name == "thrust/device_vector.h") return true;
    const auto has_it = [name](const fs::path& folder) { return is_present(folder / name); };
    if (contains(name, "/") ? !name.starts_with("thrust/") : std::ranges::any_of(user_folders(request), has_it)) break;
    skip_past(source, ">");
  }
  return false;
}

fs::path precompiled_header_for(const nvcc::Input& source, const nvcc::Request& request) {
  const bool uses_vectors =
      request.forced_includes.empty() && begins_with_device_vector(try_read(source.word).value_or(""), request);
  return installation::precompiled_headers() / (uses_vectors ? "vectors.h" : "prelude.h");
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
    for (std::string_view tail : files) {
      for (skip_past(tail, "/"); !tail.empty(); skip_past(tail, "/")) {
        if (entries.contains(tail.substr(0, tail.find('/'))) && fs::is_regular_file(folder / tail, error)) return true;
      }
    }
  }
  return false;
}

}  // namespace warpsan::driver
