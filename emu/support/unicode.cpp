#include "emu/support/unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <clocale>
#include <cwchar>
#include <iterator>

namespace warpsan {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

bool is_control(char32_t point) {
  if (point == '\t' || point == '\n') return false;
  return point < ' ' || (point >= 0x7F && point < 0xA0) || point == 0xFFFE || point == 0xFFFF;
}

}  // namespace

std::u32string decode(std::string_view text) {
  std::u32string points;
  // Unlike most decoders, fmt's reports each invalid byte on its own.
  fmt::detail::for_each_codepoint(text, [&points](std::uint32_t point, fmt::string_view /*bytes*/) {
    points += point == fmt::detail::invalid_code_point ? kReplacementCharacter : char32_t{point};
    return true;
  });
  return points;
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  for (const char32_t point : text) Utf8::encode(point, std::back_inserter(bytes));
  return bytes;
}

std::string to_utf8(std::string_view text) { return encode(decode(text)); }

std::string to_printable(std::string_view text) {
  std::u32string points = decode(text);
  std::ranges::replace_if(points, is_control, kReplacementCharacter);
  return encode(points);
}

std::size_t display_width(std::u32string_view text) {
  if (std::ranges::all_of(text, [](char32_t point) { return point < 0x80; })) return text.size();
  // wcwidth() follows the thread's locale, and the program's own must not change.
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(unicode);
  std::size_t width = 0;
  for (const char32_t point : text) {
    const int cells = wcwidth(static_cast<wchar_t>(point));
    width += cells < 0 ? 1 : static_cast<std::size_t>(cells);
  }
  uselocale(previous);
  return width;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char next : to_printable(text)) {
    switch (next) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += next;
    }
  }
  return escaped;
}

}  // namespace warpsan
