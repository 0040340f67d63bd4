// Users' text is read as UTF-8. No other encoding is guessed at.
#pragma once

#include <string>
#include <string_view>

namespace warpsan {

inline constexpr char32_t kReplacementCharacter = U'\uFFFD';

// Each byte that is not part of valid UTF-8 becomes one U+FFFD, so a file in a one-byte encoding keeps its columns.
std::u32string decode(std::string_view text);
std::string encode(std::u32string_view text);

// Valid UTF-8.
std::string to_utf8(std::string_view text);

// Valid UTF-8 that a terminal or an XML parser takes as text: U+FFFD replaces controls other than tab and newline.
std::string to_printable(std::string_view text);

// In terminal cells.
std::size_t display_width(std::u32string_view text);

// Printable text with the characters that mean something to XML or HTML written as references.
std::string escape_markup(std::string_view text);

}  // namespace warpsan
