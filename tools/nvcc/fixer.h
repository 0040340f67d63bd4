// Applies fix-its to one file. fix_its.cpp chooses them, and the other *_fix_its.cpp files make the edits.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/nvcc/clang_command.h"
#include "tools/nvcc/diagnostics.h"
#include "tools/nvcc/source_editor.h"

namespace warpsan::nvcc {

// The namespace of <warpsan/fix_its.h>.
inline constexpr std::string_view kHelpers = "::warpsan::fix_its::";

// Positions are indices of the file's tokens.
class Fixer {
 public:
  Fixer(std::string_view source, const std::string& file, Side side)
      : code_(source), file_(std::filesystem::path(file).lexically_normal()), side_(side) {}

  std::string run(const std::vector<Diagnostic>& errors);

 private:
  void fix(const Diagnostic& error);
  void fix_at(std::size_t at, const Remark& error);
  void fix_at_note(std::size_t at, const Remark& note, const Diagnostic& error);

  // Finding one's way.
  [[nodiscard]] std::optional<std::size_t> locate(const Remark& remark) const;
  [[nodiscard]] bool is_triple(std::size_t i, std::string_view bracket) const;
  [[nodiscard]] std::size_t start_of_statement(std::size_t at) const;
  [[nodiscard]] std::size_t find_in_statement(std::size_t at, std::string_view word) const;
  [[nodiscard]] bool is_in_parentheses(std::size_t at) const;
  [[nodiscard]] std::size_t start_of_outermost(std::size_t at) const;
  [[nodiscard]] std::size_t start_of_operand(std::size_t last) const;
  [[nodiscard]] std::optional<std::size_t> enclosing_body_of(std::size_t at, std::string_view keyword) const;
  [[nodiscard]] std::size_t end_of_operand(std::size_t first) const;
  [[nodiscard]] std::optional<std::size_t> enclosing_call_of(std::size_t at, std::string_view keyword) const;
  void blank_out(std::size_t at);

  // Declarations and directives.
  void drop_memory_space(std::size_t at);
  void comment_out_unroll_pragmas();
  void quote_pragma_in_macro(std::size_t hash);
  void leave_unconstructed(std::size_t name);
  void merge_execution_spaces(const Diagnostic& error);
  void inherit_execution_spaces(const Diagnostic& warning);
  void let_device_code_call(const Diagnostic& error);
  bool empty_kernel_around(const Diagnostic& error);
  bool add_execution_spaces(const Remark& declaration, std::initializer_list<std::string_view> spaces);
  void compile_only_if_called(std::size_t inside);
  void initialise_by_call(std::size_t at);
  void let_jump_pass(std::size_t name);
  void drop_constexpr_around(std::size_t inside);
  void keep_on_host(std::size_t call);
  bool empty_body(std::size_t body);

  // Expressions.
  void fix_launch(std::size_t open);
  void fix_assembly(std::size_t keyword);
  void disown_operand(const Remark& error);
  void count_bytes(std::size_t sign);
  void name_as_template(std::size_t at);
  void compare_with_null(std::size_t sign);
  void widen_cast(std::size_t cast);
  void name_member_by_class(std::size_t object);
  void move_out_of_function(std::size_t keyword);

  // Launches and calls of the runtime API in device code.
  bool fix_use_of_device_runtime(const Diagnostic& error);
  [[nodiscard]] std::size_t start_of_name(std::size_t word) const;
  [[nodiscard]] std::size_t end_of_qualified_name(std::size_t word) const;
  [[nodiscard]] std::size_t end_of_name(std::size_t word) const;
  void hide_from_clang(std::size_t first, std::size_t last);
  bool hide_launch(std::size_t at);
  bool redirect_runtime_call(std::size_t name);

  SourceEditor code_;
  std::filesystem::path file_;
  Side side_;
};

}  // namespace warpsan::nvcc
