#include "tools/driver/dependencies.h"
#include "emu/support/files.h"

#include <set>

namespace warpsan::driver {
namespace {

bool lies_under(std::string_view path, std::string_view folder) {
  while (folder.ends_with('/')) folder.remove_suffix(1);
  return path.size() > folder.size() && path.starts_with(folder) && path[folder.size()] == '/';
}

std::string escape_for_make(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

// Collects missing paths. One missing folder stands for everything below it, which keeps entries short.
class AbsentPaths {
 public:
  void watch(const std::string& folder, std::string_view name) {
    for (std::size_t end = name.find('/');; end = name.find('/', end + 1)) {
      std::string path = folder + "/" + std::string(name.substr(0, end));
      if (absent_.contains(path)) return;
      if (!present_.contains(path) && !is_present(path)) {
        absent_.insert(std::move(path));
        return;
      }
      present_.insert(std::move(path));
      if (end == std::string_view::npos) return;
    }
  }

  [[nodiscard]] Words paths() const { return {absent_.begin(), absent_.end()}; }

 private:
  std::set<std::string> present_;
  std::set<std::string> absent_;
};

// The names between the quotes or angle brackets that follow each `keyword` on its line.
Words names_after(std::string_view text, std::string_view keyword, std::string_view openers) {
  Words names;
  for (std::size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
    const std::size_t open = text.find_first_not_of(" \t(", at + keyword.size());
    if (open == std::string_view::npos || !contains(openers, text.substr(open, 1))) continue;
    const std::size_t close = text.find_first_of("\">\n", open + 1);
    names.emplace_back(text.substr(open + 1, close - open - 1));
  }
  return names;
}

}  // namespace

Words parse_rule(std::string_view text) {
  Words words(1);
  for (std::size_t i = 0; i < text.size() && text[i] != '\n'; ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\\n") {
      ++i;
    } else if (is_one_of(pair, {"\\ ", "\\#", "$$"})) {
      words.back() += text[++i];
    } else if (text[i] == ' ') {
      words.emplace_back();
    } else {
      words.back() += text[i];
    }
  }
  const auto target = std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(':'); });
  words.erase(words.begin(), target == words.end() ? target : target + 1);
  std::erase(words, "");
  return words;
}

std::string format_rule(const std::string& target, const Words& prerequisites, bool phony_targets) {
  std::string rule = escape_for_make(target) + ":";
  for (const std::string& path : prerequisites) rule += " \\\n  " + escape_for_make(path);
  rule += "\n";
  for (std::size_t i = 1; phony_targets && i < prerequisites.size(); ++i) {
    rule += "\n" + escape_for_make(prerequisites[i]) + ":\n";
  }
  return rule;
}

void add_new(Words& paths, const Words& more) {
  std::set<std::string> known(paths.begin(), paths.end());
  for (const std::string& path : more) {
    if (known.insert(path).second) paths.push_back(path);
  }
}

bool lies_under_any(std::string_view path, const Words& folders) {
  return std::ranges::any_of(folders, [path](const std::string& folder) { return lies_under(path, folder); });
}

void watch_search_path(Artifact& artifact, const Words& search_path, const Words& library_folders) {
  AbsentPaths absent;
  const auto watch_everywhere = [&](std::string_view name) {
    for (const std::string& folder : search_path) absent.watch(folder, name);
  };
  for (const std::string& file : artifact.files_read) {
    for (auto found = search_path.begin(); found != search_path.end(); ++found) {
      if (!lies_under(file, *found)) continue;
      const std::string_view name = std::string_view(file).substr(file.find_first_not_of('/', found->size()));
      std::for_each(search_path.begin(), found, [&](const std::string& earlier) { absent.watch(earlier, name); });
    }
    if (lies_under_any(file, library_folders)) continue;

    const std::string text = try_read_file(file).value_or("");
    const std::string beside = (fs::path(".") / file).parent_path();
    for (const std::string& name : names_after(text, "include", "\"<")) watch_everywhere(name);
    for (const std::string& name : names_after(text, "include", "\"")) absent.watch(beside, name);
    if (contains(text, "__TIME") || contains(text, "__DATE__")) artifact.reusable = false;
  }
  artifact.paths_absent = absent.paths();
}

}  // namespace warpsan::driver
