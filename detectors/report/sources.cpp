// A fingerprint must survive edits elsewhere in the file, another checkout folder and another schedule, and yet differ
// between two faults. So it hashes text and not line numbers: the kind, and for each guilty line its file's name, its
// function's name, its code without spaces, and how many equal lines precede it in the function.
// Users store fingerprints in baselines and suppressions, so what is hashed must never change.
#include "detectors/report/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "detectors/report/expression.h"
#include "detectors/report/names.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {
namespace {

namespace fs = std::filesystem;

// "tile" from "'tile[3]' is declared here".
std::string_view quoted_name(std::string_view note) {
  const std::size_t quote = note.find('\'');
  if (quote == std::string_view::npos) return {};
  note.remove_prefix(quote + 1);
  note = note.substr(0, note.find_first_of("'[.<"));
  return note.substr(note.rfind(':') + 1);
}

TextRange range_of(const Location& location, std::string_view line) {
  if (location.role == Role::declaration) {
    const TextRange name = find_identifier(line, quoted_name(location.note));
    if (!name.empty()) return name;
  }
  return location.column == 0 ? TextRange{} : expression_at(line, location.column - 1);
}

// What a fingerprint hashes for `bytes`. A byte that is not UTF-8 counts as the code point with its value, so lines
// that differ only in such bytes stay distinct. The result is never shown.
std::string hashed_form(std::string_view bytes) {
  std::string form;
  for (const char32_t point : decode(bytes)) {
    const std::string valid = encode({&point, 1});
    const bool is_valid = bytes.starts_with(valid);
    form += is_valid ? valid : encode(std::u32string(1, static_cast<unsigned char>(bytes.front())));
    bytes.remove_prefix(is_valid ? valid.size() : 1);
  }
  return form;
}

std::string squeezed(std::string_view line) {
  std::string code = hashed_form(line.substr(0, code_of(line).end));
  std::erase_if(code, [](char next) { return next == ' ' || next == '\t'; });
  return code;
}

// Takes an unindented line with a parenthesis for the head of a function. Empty for any other line.
std::string function_headed_by(std::string_view line) {
  line = line.substr(0, code_of(line).end);
  const std::size_t parenthesis = line.find('(');
  if (parenthesis == std::string_view::npos || code_of(line).begin != 0 || line.starts_with('#')) return {};
  if (line.ends_with(';')) return {};
  const std::string_view name = identifier_before(line, parenthesis);
  // TEST(Suite, Name) has its name in its arguments.
  const bool is_macro = std::ranges::none_of(name, [](unsigned char next) { return std::islower(next) != 0; });
  return is_macro ? squeezed(line.substr(0, line.find(')'))) : std::string(name);
}

// FNV-1a. Unlike std::hash it is the same in every build, which stored baselines rely on.
std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char next : text) hash = (hash ^ static_cast<unsigned char>(next)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace

std::vector<const Location*> guilty_locations(const Finding& finding) {
  std::vector<const Location*> guilty;
  for (const Location& location : finding.locations) {
    if (guilty.empty() || !is_context(location.role)) guilty.push_back(&location);
  }
  return guilty;
}

std::vector<StackFrame> user_frames(const Location& location) {
  std::vector<StackFrame> frames = {{"", location.file, location.line, location.column}};
  bool first = true;
  for (const StackFrame& frame : location.stack) {
    if (frame.library) continue;
    if (first && frame.file == location.file && frame.line == location.line) {
      frames.front().function = frame.function;
    } else {
      frames.push_back(frame);
    }
    first = false;
  }
  return frames;
}

Sources::File& Sources::load(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  std::error_code ignored;
  if (!is_new || !fs::is_regular_file(path, ignored)) return file;
  try {
    const std::string text = read_file(path);
    const std::vector<std::string_view> lines = split_lines(text);
    file = {{lines.begin(), lines.end()}, text.starts_with(kByteOrderMark), {}};
  } catch (const UsageError&) {
    file = {};  // the report goes without excerpts
  }
  return file;
}

void Sources::annotate(Location& location) {
  for (StackFrame& frame : location.stack) frame.file = full_path(frame.file, directory_);
  location.file = full_path(location.file, directory_);
  const File& file = load(location.file);
  if (location.line == 0 || location.line > file.lines.size()) return;

  // Clang counts a byte-order mark as three columns.
  if (file.has_byte_order_mark && location.line == 1 && location.column > kByteOrderMark.size()) {
    location.column -= kByteOrderMark.size();
  }
  const std::string_view line = file.lines[location.line - 1];
  location.source = to_utf8(line);
  const TextRange range = range_of(location, line);
  if (range.empty()) return;
  location.column = static_cast<unsigned>(range.begin + 1);
  location.character = static_cast<unsigned>(decode(line.substr(0, range.begin)).size() + 1);
  location.length = static_cast<unsigned>(decode(line.substr(range.begin, range.end - range.begin)).size());
}

void Sources::annotate(Finding& finding) {
  for (Location& location : finding.locations) annotate(location);
  finding.fingerprint = fingerprint_of(finding);
  for (Finding& variant : finding.variants) {
    for (Location& location : variant.locations) annotate(location);
    variant.fingerprint = finding.fingerprint;
  }
}

std::vector<Sources::LineIdentity> Sources::identify(const std::vector<std::string>& lines) {
  std::vector<LineIdentity> identities;
  std::string function;
  std::map<std::string, unsigned> counts;  // by code, in that function
  for (const std::string& line : lines) {
    if (std::string headed = function_headed_by(line); !headed.empty()) {
      function = std::move(headed);
      counts.clear();
    }
    identities.push_back({function, ++counts[squeezed(line)]});
  }
  return identities;
}

std::string Sources::identity_of(const StackFrame& frame) {
  const std::string name = fs::path(frame.file).filename();
  File& file = load(frame.file);
  const std::vector<std::string>& lines = file.lines;
  if (frame.line == 0 || frame.line > lines.size()) return fmt::format("{}:{}:{}\n", name, frame.line, frame.column);

  const std::string_view line = lines[frame.line - 1];
  const std::string code = squeezed(line);
  if (file.identities.empty()) file.identities = identify(lines);
  const auto& [function, equal_lines] = file.identities[frame.line - 1];
  const std::size_t offset = squeezed(line.substr(0, std::max(frame.column, 1U) - 1)).size();
  return fmt::format("{}:{}:{}:{}:{}\n", name, function, equal_lines, offset, code);
}

std::string Sources::fingerprint_of(const Finding& finding) {
  std::set<std::string> places;  // sorted, since the schedule decides which access of a race comes second
  for (const Location* location : guilty_locations(finding)) {
    if (location->file.empty()) continue;
    std::string place;
    for (const StackFrame& frame : user_frames(*location)) place += identity_of(frame);
    places.insert(place);
  }
  if (places.empty()) places.insert(without_numbers(finding.message));
  std::string text(name_of(finding.kind));
  for (const std::string& place : places) text += '\n' + place;
  return digest(text);
}

}  // namespace warpsan::report
