// Lays out the pieces of a text report: colour, wrapped paragraphs, tables and source excerpts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/report/formats.h"

namespace warpsan::report {

enum class Ink : std::uint8_t { plain, bold, red, magenta, cyan, green };

class Painter {
 public:
  explicit Painter(const TextStyle& style) : color_(style.color), width_(style.width) {}

  // Control characters in `text` never reach the terminal.
  Painter& put(std::string_view text, Ink ink = Ink::plain);

  // "  why:  text", wrapped with a hanging indent. Nothing if `text` is empty.
  void paragraph(std::string_view heading, std::string_view text);
  // Columns from `first_right` on are aligned to the right, and set closer together.
  void table(const std::vector<std::vector<std::string>>& rows, std::size_t first_right = SIZE_MAX);
  // The location's line with its underline and label, or the label alone if there is no line to quote.
  void excerpt(const Location& location, Ink ink);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  // Each line but the first starts with `indent`.
  void wrap(std::string_view text, const std::string& indent, Ink ink);

  bool color_;
  std::size_t width_;
  std::string text_;
};

}  // namespace warpsan::report
