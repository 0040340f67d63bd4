#include "detectors/report/painter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "emu/support/strings.h"
#include "emu/support/unicode.h"

namespace warpsan::report {
namespace {

constexpr std::size_t kTabStop = 4;
constexpr std::size_t kParagraphIndent = 8;
constexpr std::size_t kLongestExcerpt = 160;

std::size_t width_of(std::string_view text) { return display_width(decode(text)); }

// A source line in three parts, with tabs expanded so that the underline lines up on any terminal.
struct Quotation {
  std::u32string before, marked, after;

  explicit Quotation(const Location& location) {
    const std::size_t begin = location.character == 0 ? location.source.size() : location.character - 1;
    std::size_t index = 0;
    std::size_t cells = 0;
    for (const char32_t point : decode(to_printable(location.source))) {
      const std::u32string shown = point == '\t' ? std::u32string(kTabStop - (cells % kTabStop), ' ')  //
                                                 : std::u32string(1, point);
      std::u32string& inside_or_after = index < begin + location.length ? marked : after;
      (index < begin ? before : inside_or_after) += shown;
      cells += display_width(shown);
      ++index;
    }
    shorten();
  }

  // Generated code can have lines of many kilobytes.
  void shorten() {
    if (before.size() + marked.size() + after.size() <= kLongestExcerpt) return;
    if (marked.empty()) before.swap(after);
    constexpr std::size_t kLead = kLongestExcerpt / 4;
    if (before.size() > kLead) before.replace(0, before.size() - kLead, U"...");
    const std::size_t room = kLongestExcerpt - before.size();
    if (marked.size() + after.size() <= room) return;
    marked.resize(std::min(marked.size(), room));
    after.resize(room - marked.size());
    after += U"...";
  }
};

}  // namespace

Painter& Painter::put(std::string_view text, Ink ink) {
  constexpr auto kCodes = std::to_array<std::string_view>({"", "1", "1;31", "1;35", "1;36", "1;32"});
  if (color_ && ink != Ink::plain && !text.empty()) {
    text_ += fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<std::size_t>(ink)), to_printable(text));
  } else {
    text_ += to_printable(text);
  }
  return *this;
}

void Painter::wrap(std::string_view text, const std::string& indent, Ink ink) {
  std::vector<std::string> lines;
  for (const std::string_view given : split(trim(text), '\n')) {
    bool fresh = true;
    for (const std::string_view word : split(given, ' ')) {
      if (fresh || indent.size() + width_of(lines.back()) + 1 + width_of(word) > width_) {
        lines.emplace_back(word);
      } else {
        lines.back().append(" ").append(word);
      }
      fresh = false;
    }
  }
  for (const std::string& line : lines) put(&line == lines.data() ? "" : indent).put(line, ink).put("\n");
}

void Painter::paragraph(std::string_view heading, std::string_view text) {
  if (text.empty()) return;
  put("  ").put(heading, Ink::bold).put(std::string(kParagraphIndent - 2 - heading.size(), ' '));
  wrap(text, std::string(kParagraphIndent, ' '), Ink::plain);
}

void Painter::table(const std::vector<std::vector<std::string>>& rows, std::size_t first_right) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - width_of(row[column]), ' ');
      line += column < first_right ? fmt::format("  {}{}", row[column], padding)
                                   : fmt::format(" {}{}", padding, row[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    put(line, &row == rows.data() ? Ink::bold : Ink::plain).put("\n");
  }
}

void Painter::excerpt(const Location& location, Ink ink) {
  const std::string number = fmt::format("{:5}", location.line);
  const std::string gutter = std::string(number.size(), ' ') + " | ";
  std::string indent = gutter;
  if (location.excerpt && !location.source.empty()) {
    const Quotation line(location);
    put(number).put(" | ").put(encode(line.before + line.marked + line.after)).put("\n");
    if (!line.marked.empty()) {
      const std::string underline = '^' + std::string(std::max<std::size_t>(display_width(line.marked), 1) - 1, '~');
      indent += std::string(display_width(line.before), ' ');
      put(indent).put(underline, ink);
      const std::size_t label_width = width_of(location.label);
      if (label_width > 0 && indent.size() + underline.size() + 1 + label_width <= width_) {
        put(" ").put(location.label, ink).put("\n");
        return;
      }
      put("\n");
      indent.resize(std::clamp(width_ - std::min(label_width, width_), gutter.size(), indent.size()));
    }
  }
  if (location.label.empty()) return;
  put(indent);
  wrap(location.label, indent, ink);
}

}  // namespace warpsan::report
