// Small text helpers that options, suppressions, reports and the command share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string_view without_byte_order_mark(std::string_view text);
// Removes no-break spaces too.
std::string_view trim(std::string_view text);
// For keywords, which are ASCII. Other bytes stay as they are, whatever the program's locale.
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// The lines of a file as compilers count them: no byte-order mark, and LF, CRLF or CR ends a line.
std::vector<std::string_view> split_lines(std::string_view text);

// In both syntaxes white space separates words, quotes of either kind group them, and nothing is expanded.
enum class WordSyntax : std::uint8_t {
  // For what people type: WARPSAN_OPTIONS, warpsan.conf and suppressions. Outside single quotes a backslash escapes a
  // quote, a space or itself, and is otherwise plain. A word that starts with '#' ends the line. An open quote is an
  // error.
  options,
  // For what build systems write for nvcc: options files and -Xcompiler. Backslashes work as in a POSIX shell. There
  // are no comments, and an open quote runs to the end of the text.
  shell,
};

// Throws UsageError if the text is malformed. The libraries that do this job either expand variables (wordexp), take
// backslashes inside single quotes as escapes (LLVM) or refuse those that they do not know (Boost).
std::vector<std::string> split_words(std::string_view text, WordSyntax syntax = WordSyntax::options);
// A spelling that split_words() reads back as one word, in either syntax.
std::string quote_word(std::string_view word);

// '*' stands for any text and '?' for one byte. Brackets and backslashes are plain, because names and paths contain
// them.
bool matches_pattern(std::string_view pattern, std::string_view text);
// A kernel matches by its whole name, or without its template arguments, or without its namespaces as well.
bool matches_kernel(std::string_view pattern, std::string_view name);
// A path matches as a whole, or from just after any of its slashes.
bool matches_path(std::string_view pattern, std::string_view path);

// "launch" for "void ns::Grid<float>::launch<2>(int) const". An operator keeps its symbol.
std::string unqualified_function_name(std::string_view signature);

// The wording of a message, without the indices and counts that vary from run to run.
std::string without_numbers(std::string text);

// "1,234,567".
std::string grouped(std::uint64_t number);
// "1 launch" or "2 launches". The default plural adds an 's'.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});
// "a", "a and b" or "a, b and c".
std::string listed(const std::vector<std::string>& items);

}  // namespace warpsan
