// Reads what clang says about a source file.
//
// Code that reacts to a diagnostic knows it by clang's id, such as clang::diag::err_shared_var_init, and looks at its
// message only for the names in it. The ids come from clang's XML log: its serialized diagnostics carry none, and its
// SARIF writer crashes on a #line. They are those of the clang release whose headers warpsan was built with.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan::nvcc {

// The output of several runs may be concatenated, field by field.
struct ClangOutput {
  std::string text;  // as printed for people
  std::string log;   // empty if clang had nothing to say
};

// The flags that make clang write its log to `file`.
Words diagnostic_log_flags(const fs::path& file);

// An error, a warning or a note.
struct Remark {
  std::optional<unsigned> id;  // a note that points into the definition of an expanded macro has none
  std::string file;
  unsigned line = 0, column = 0;
  std::string message;

  [[nodiscard]] bool is(std::initializer_list<unsigned> ids) const;

  // The first name that the message quotes.
  [[nodiscard]] std::string_view subject() const { return between(message, "'", "'"); }

  // Each __host__, __device__ and __global__ in the message, in order. For a call, the callee's comes first.
  [[nodiscard]] Words execution_spaces() const;
};

// An error or a warning, with all that belongs to it.
struct Diagnostic : Remark {
  bool is_error = false;
  std::string place;  // "file:line:column"
  std::string text;   // as printed: the lines of inclusion, the message, the excerpts and the notes
  std::vector<Remark> notes;

  // Whether it arose while a function template was being instantiated.
  [[nodiscard]] bool is_in_instantiation() const;
};

std::vector<Diagnostic> compile_errors(const ClangOutput& output);
// Warnings that say that clang gives the code another meaning than nvcc does. They are turned on only for the fix-its.
std::vector<Diagnostic> warnings_with_fix_its(const ClangOutput& output);
// The text of all other diagnostics.
std::string text_to_show(const ClangOutput& output);

// Whether any of them, or of their notes, is in the file.
bool any_points_into(const std::vector<Diagnostic>& diagnostics, const std::string& file);

// Both sides compile the whole file, so most diagnostics come twice. Keeps the first of each, with its notes.
std::string merge_diagnostics(std::string_view text);

}  // namespace warpsan::nvcc
