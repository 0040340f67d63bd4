#include "tools/nvcc/diagnostics.h"

#include <clang/Basic/DiagnosticSema.h>
#include <boost/property_tree/xml_parser.hpp>
#include <charconv>
#include <set>
#include <sstream>
#include <utility>

#include "tools/common/terminal.h"

namespace warpsan::nvcc {
namespace {

// Gives printed diagnostics their ids. The log lists the same ones in the same order, but it leaves out the notes on
// macro expansions, and puts an error in a macro's argument at the macro's name. So places come from the printed text.
class DiagnosticLog {
 public:
  // `xml` is a property list for each run: a <dict> whose <array> has a <dict> of keys and values for each diagnostic.
  explicit DiagnosticLog(const std::string& xml) {
    std::istringstream stream(xml);
    boost::property_tree::ptree runs;
    boost::property_tree::read_xml(stream, runs);
    for (const auto& run : runs) {
      for (const auto& diagnostic : run.second.get_child("array")) {
        Entry& entry = entries_.emplace_back();
        std::string key;
        for (const auto& [tag, element] : diagnostic.second) {
          if (key == "message") entry.message = element.data();
          if (key == "ID") entry.id = element.get_value<unsigned>();
          key = tag == "key" ? element.data() : "";
        }
      }
    }
  }

  // Must be asked in the order of printing.
  std::optional<unsigned> next_id(std::string_view printed) {
    for (std::size_t i = next_; i < entries_.size(); ++i) {
      // A warning is printed with its flag, as in "[-Wformat]".
      if (printed != entries_[i].message && !printed.starts_with(entries_[i].message + " [")) continue;
      next_ = i + 1;
      return entries_[i].id;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    unsigned id = 0;
    std::string message;
  };

  std::vector<Entry> entries_;
  std::size_t next_ = 0;
};

bool is_excerpt(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" 0123456789");
  return first != std::string_view::npos && line[first] == '|';
}

// `place` is "file:line:column".
Remark remark_at(std::string_view place, std::string_view message, DiagnosticLog& log) {
  Remark remark{.id = log.next_id(message), .message = std::string(message)};
  for (unsigned* number : {&remark.column, &remark.line}) {
    const std::size_t colon = place.rfind(':');
    std::from_chars(place.data() + (colon + 1), place.data() + place.size(), *number);
    place = place.substr(0, colon);
  }
  remark.file = place;
  return remark;
}

// The first element holds whatever was printed before any diagnostic.
std::vector<Diagnostic> parse_diagnostics(std::string_view text, DiagnosticLog log) {
  std::vector<Diagnostic> diagnostics(1);
  std::string inclusions;
  for (const std::string& coloured : split_at_any(text, "\n")) {
    const std::string line = without_colour(coloured);
    if (!is_excerpt(line)) {
      if (line.ends_with(" generated.") || contains(line, " generated when compiling for ")) continue;
      if (line.starts_with("In file included from ")) {
        inclusions += coloured + "\n";
        continue;
      }
      for (const std::string_view level : {": error: ", ": fatal error: ", ": warning: ", ": note: "}) {
        const std::size_t at = line.find(level);
        if (at == std::string::npos) continue;
        const std::string place = line.substr(0, at);
        Remark remark = remark_at(place, line.substr(at + level.size()), log);
        if (level == ": note: ") {
          diagnostics.back().notes.push_back(std::move(remark));
        } else {
          diagnostics.push_back({std::move(remark), contains(level, "error"), place});
        }
        break;
      }
    }
    diagnostics.back().text += std::exchange(inclusions, "") + coloured + "\n";
  }
  return diagnostics;
}

bool is_for_fix_its(const Diagnostic& diagnostic) {
  return diagnostic.is({clang::diag::warn_offload_incompatible_redeclare});
}

}  // namespace

Words diagnostic_log_flags(const fs::path& file) { return {"-Xclang", "-diagnostic-log-file", "-Xclang", file}; }

bool Remark::is(std::initializer_list<unsigned> ids) const { return id && std::ranges::find(ids, *id) != ids.end(); }

Words Remark::execution_spaces() const {
  Words words = split_at_any(message, " ");
  std::erase_if(words,
                [](const std::string& word) { return !is_one_of(word, {"__host__", "__device__", "__global__"}); });
  return words;
}

bool Diagnostic::is_in_instantiation() const {
  return std::ranges::any_of(
      notes, [](const Remark& note) { return note.is({clang::diag::note_function_template_spec_here}); });
}

std::vector<Diagnostic> compile_errors(const ClangOutput& output) {
  std::vector<Diagnostic> errors = parse_diagnostics(output.text, DiagnosticLog(output.log));
  std::erase_if(errors, [](const Diagnostic& each) { return !each.is_error; });
  return errors;
}

std::vector<Diagnostic> warnings_with_fix_its(const ClangOutput& output) {
  std::vector<Diagnostic> warnings = parse_diagnostics(output.text, DiagnosticLog(output.log));
  std::erase_if(warnings, [](const Diagnostic& each) { return !is_for_fix_its(each); });
  return warnings;
}

std::string text_to_show(const ClangOutput& output) {
  std::string text;
  for (const Diagnostic& diagnostic : parse_diagnostics(output.text, DiagnosticLog(output.log))) {
    if (!is_for_fix_its(diagnostic)) text += diagnostic.text;
  }
  return text;
}

bool any_points_into(const std::vector<Diagnostic>& diagnostics, const std::string& file) {
  const auto is_in_file = [normal = fs::path(file).lexically_normal()](const Remark& remark) {
    return fs::path(remark.file).lexically_normal() == normal;
  };
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& each) {
    return is_in_file(each) || std::ranges::any_of(each.notes, is_in_file);
  });
}

std::string merge_diagnostics(std::string_view text) {
  std::set<std::string> seen;
  std::string merged;
  for (const Diagnostic& diagnostic : parse_diagnostics(text, DiagnosticLog(""))) {
    if (seen.insert(diagnostic.place + diagnostic.message).second) merged += diagnostic.text;
  }
  return merged;
}

}  // namespace warpsan::nvcc
