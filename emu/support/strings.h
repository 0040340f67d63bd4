// Small text helpers that the option, suppression and report code share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// The lines of a file as compilers count them: no byte-order mark, and LF, CRLF or CR ends a line.
std::vector<std::string_view> split_lines(std::string_view text);

// Splits at white space. Quotes of either kind group, and a backslash outside single quotes escapes a quote, a space
// or itself. A word that starts with '#' ends the line. Throws UsageError if a quote stays open.
std::vector<std::string> split_words(std::string_view text);
// A spelling that split_words() reads back as one word.
std::string quote_word(std::string_view word);

// '*' stands for any text and '?' for one byte. Brackets are plain, because names and paths contain them.
bool matches_pattern(std::string_view pattern, std::string_view text);
// A kernel matches by its whole name, or without its template arguments, or without its namespaces as well.
bool matches_kernel(std::string_view pattern, std::string_view name);
// A path matches as a whole, or from just after any of its slashes.
bool matches_path(std::string_view pattern, std::string_view path);

// The wording of a message, without the indices and counts that vary from run to run.
std::string without_numbers(std::string text);

// "1,234,567".
std::string grouped(std::uint64_t number);
// "1 launch" or "2 launches". The default plural adds an 's'.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});
// "a", "a and b" or "a, b and c".
std::string listed(const std::vector<std::string>& items);

}  // namespace warpsan
