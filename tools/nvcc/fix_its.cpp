#include "tools/nvcc/fix_its.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>

#include "emu/support/strings.h"
#include "tools/nvcc/fixer.h"

namespace warpsan::nvcc {

namespace diag = clang::diag;

namespace {

bool is_about_target(const Remark& remark) {
  return remark.is({diag::err_ref_bad_target, diag::note_ovl_candidate_bad_target});
}

bool is_device_use_of_host_code(const Remark& remark) {
  const Words spaces = remark.execution_spaces();
  return is_about_target(remark) && spaces.size() == 2 && spaces[0] == "__host__" && spaces[1] != "__host__";
}

}  // namespace

std::string Fixer::run(const std::vector<Diagnostic>& errors) {
  for (const Diagnostic& error : errors) fix(error);
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (is_triple(i, "<") && code_[i - 1] != "operator") fix_launch(i);
    if (is_one_of(code_[i], {"asm", "__asm", "__asm__"})) fix_assembly(i);
    if (code_[i] == "#" && code_[i + 1] == "pragma" && code_.is_in_directive(i) && !code_.starts_line(i) &&
        code_[i - 1] != "#")
      quote_pragma_in_macro(i);
  }
  return code_.result();
}

void Fixer::fix(const Diagnostic& error) {
  if (side_ == Side::host && error.is_in_instantiation() && empty_kernel_around(error)) return;
  if (error.is({diag::err_asm_invalid_operand_number})) return disown_operand(error);
  const Words spaces = error.execution_spaces();
  const bool uses_host_code = error.is({diag::err_ref_bad_target}) && !spaces.empty() && spaces.front() == "__host__";
  const std::optional<std::size_t> where = locate(error);
  const std::optional<std::size_t> unevaluated = where ? enclosing_call_of(*where, "decltype") : std::nullopt;
  const bool has_wrong_target = is_about_target(error) || std::ranges::any_of(error.notes, is_about_target);
  if (has_wrong_target && !unevaluated && fix_use_of_device_runtime(error)) return;
  if (unevaluated && has_wrong_target) {
    move_out_of_function(*unevaluated);
  } else if (error.is({diag::warn_offload_incompatible_redeclare})) {
    inherit_execution_spaces(error);
  } else if (error.is({diag::err_cuda_ovl_target, diag::err_member_decl_does_not_match,
                       diag::err_member_decl_does_not_match_suggest, diag::err_function_template_spec_no_match})) {
    merge_execution_spaces(error);
  } else if (side_ == Side::host &&
             (is_device_use_of_host_code(error) || std::ranges::any_of(error.notes, is_device_use_of_host_code))) {
    let_device_code_call(error);
  } else if (uses_host_code && error.subject().starts_with('~')) {
    for (const Remark& note : error.notes) {
      if (note.is({diag::note_previous_decl})) add_execution_spaces(note, {"__host__", "__device__"});
    }
  } else if (uses_host_code && spaces == Words{"__host__", "__host__", "__device__"}) {
    const Remark* outermost = &error;
    for (const Remark& note : error.notes) outermost = note.is({diag::note_called_by}) ? &note : outermost;
    if (const auto at = locate(*outermost)) compile_only_if_called(*at);
  } else {
    // The tokens to change are at the error, or in the definition of a macro that was expanded there.
    if (where) fix_at(*where, error);
    for (const Remark& note : error.notes) {
      if (const auto at = locate(note)) fix_at_note(*at, note, error);
    }
  }
}

void Fixer::fix_at_note(std::size_t at, const Remark& note, const Diagnostic& error) {
  switch (note.id.value_or(0)) {
    case 0: fix_at(at, error); break;
    case diag::note_protected_by_variable_init: let_jump_pass(at); break;
    case diag::note_constexpr_this:
    case diag::note_constexpr_function_param_value_unknown:
    case diag::note_constexpr_var_init_non_constant:
    case diag::note_constexpr_var_init_unknown: name_member_by_class(at); break;
    case diag::note_function_template_spec_here:
      if (side_ == Side::device) keep_on_host(at);
      break;
    case diag::note_previous_declaration:
      // The definition has lost its constexpr to an earlier fix-it.
      if (error.is({diag::err_constexpr_redecl_mismatch}) && code_.is_word(find_in_statement(at, "constexpr")))
        code_.replace(find_in_statement(at, "constexpr"), "inline   ");
      break;
    default: break;
  }
}

void Fixer::fix_at(std::size_t at, const Remark& error) {
  switch (error.id.value_or(0)) {
    case diag::err_shared_var_init: leave_unconstructed(at); break;
    case diag::err_cuda_extern_shared: blank_out(find_in_statement(at, "extern")); break;
    case diag::err_cuda_nonstatic_constdev: drop_memory_space(at); break;
    case diag::err_template_kw_missing:
    case diag::err_missing_dependent_template_keyword:
    case diag::err_ovl_unresolvable:
    case diag::err_bound_member_function: name_as_template(at); break;
    case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
    case diag::err_typecheck_comparison_of_pointer_integer: compare_with_null(at); break;
    case diag::err_attributes_not_allowed:
    case diag::err_attributes_misplaced:
    case diag::err_attribute_not_type_attr:
      if (code_[at] == "alignas") code_.replace(at, "_Alignas");  // C's form may stand anywhere among specifiers
      break;
    case diag::err_bad_reinterpret_cast_small_int: widen_cast(at); break;
    case diag::err_constexpr_local_var_non_literal_type: drop_constexpr_around(at); break;
    case diag::err_found_in_dependent_base: code_.insert_before(at, "this->"); break;
    case diag::err_typename_missing: code_.insert_before(at, "typename "); break;
    case diag::err_variable_object_no_init: initialise_by_call(at); break;
    case diag::err_typecheck_pointer_arith_void_type: count_bytes(at); break;
    case diag::err_missing_type_specifier:
      if (code_[at] == "main") code_.insert_before(at, "int ");
      break;
    case diag::err_pragma_loop_precedes_nonloop:
    case diag::err_pragma_loop_compatibility:
      if (contains(error.message, "#pragma unroll")) comment_out_unroll_pragmas();
      break;
    default: break;
  }
}

std::optional<std::size_t> Fixer::locate(const Remark& remark) const {
  return std::filesystem::path(remark.file).lexically_normal() == file_ ? code_.find(remark.line, remark.column)
                                                                        : std::nullopt;
}

// Spaces take the token's place, so that no column changes.
void Fixer::blank_out(std::size_t at) { code_.replace(at, std::string(code_[at].size(), ' ')); }

bool Fixer::is_triple(std::size_t i, std::string_view bracket) const {
  return code_[i] == bracket && code_[i + 1] == bracket && code_[i + 2] == bracket;
}

std::size_t Fixer::start_of_statement(std::size_t at) const {
  const bool in_macro = code_.is_in_directive(at);
  while (!is_one_of(code_[at - 1], {"", ";", "{", "}", "#"}) && code_.is_in_directive(at - 1) == in_macro) --at;
  return at;
}

// The position of `word` in the statement around `at`, up to its body if it has one. Beyond the tokens if absent.
std::size_t Fixer::find_in_statement(std::size_t at, std::string_view word) const {
  for (std::size_t i = start_of_statement(at); !is_one_of(code_[i], {"", ";", "{"}); ++i) {
    if (code_[i] == word) return i;
  }
  return code_.size();
}

bool Fixer::is_in_parentheses(std::size_t at) const {
  for (std::size_t i = start_of_statement(at); i < at; ++i) {
    if (code_[i] == "(" && code_.partner(i) > at) return true;
  }
  return false;
}

// The start of the declaration at namespace scope that holds `at`.
std::size_t Fixer::start_of_outermost(std::size_t at) const {
  std::size_t start = 0;
  for (std::size_t i = 0; i < at; ++i) {
    if (code_.is_in_directive(i)) {
      if (start == i) ++start;
      continue;
    }
    const bool opens_scope = code_[i] == "{" && (find_in_statement(i, "namespace") < i || code_[i - 2] == "extern");
    if (code_[i] == "{" && !opens_scope) i = code_.partner(i);
    // Braces that a comma or more braces follow only initialise a member.
    const bool ends = code_[i] == ";" || (code_[i] == "}" && !is_one_of(code_[i + 1], {",", "{"}));
    if (i < at && (opens_scope || ends)) start = i + 1;
  }
  return start;
}

// Of a postfix expression, such as `lists[i]->next`.
std::size_t Fixer::start_of_operand(std::size_t last) const {
  for (std::size_t i = last; i < code_.size(); --i) {
    if (is_one_of(code_[i], {")", "]"})) {
      i = code_.partner(i);
      const bool follows_name = code_.is_word(i - 1) && !is_one_of(code_[i - 1], {"return", "else"});
      if (!follows_name && code_[i - 1] != "]") return i;
    } else if (code_[i - 1] == ".") {
      --i;
    } else if (code_[i - 1] == ">" && code_[i - 2] == "-") {
      i -= 2;
    } else {
      return i;
    }
  }
  return last;
}

std::size_t Fixer::end_of_operand(std::size_t first) const {
  std::size_t i = first;
  while (code_[i] == "*") ++i;
  if (code_[i] == "(") i = code_.partner(i);
  while (true) {
    if (is_one_of(code_[i + 1], {"(", "["})) {
      i = code_.partner(i + 1);
    } else if (code_[i + 1] == ".") {
      i += 2;
    } else if (code_[i + 1] == "-" && code_[i + 2] == ">") {
      i += 3;
    } else {
      return i;
    }
  }
}

// The opening brace of the innermost function around `at` whose declaration has `keyword`.
std::optional<std::size_t> Fixer::enclosing_body_of(std::size_t at, std::string_view keyword) const {
  for (std::size_t i = at - 1; i < code_.size(); --i) {
    if (code_[i] == "}") {
      i = code_.partner(i);
      if (i == code_.size()) break;
    } else if (code_[i] == "{") {
      const std::size_t found = find_in_statement(i - 1, keyword);
      if (found < i && code_[found - 1] != "if") return i;
    }
  }
  return std::nullopt;
}

// The outermost `keyword` in the statement whose parentheses hold `at`.
std::optional<std::size_t> Fixer::enclosing_call_of(std::size_t at, std::string_view keyword) const {
  for (std::size_t i = start_of_statement(at); i < at; ++i) {
    if (code_[i] == keyword && code_[i + 1] == "(" && code_.partner(i + 1) > at) return i;
  }
  return std::nullopt;
}

std::string apply_fix_its(std::string_view source, const std::string& file, const std::vector<Diagnostic>& errors,
                          Side side) {
  // Plain C++ has no prelude to bring the helpers.
  constexpr std::string_view kPreamble = "#include <warpsan/fix_its.h>\n#line 1\n";
  if (source.starts_with(kPreamble)) source.remove_prefix(kPreamble.size());
  std::string fixed = Fixer(source, file, side).run(errors);
  if (!contains(fixed, kHelpers)) return fixed;
  return std::string(kPreamble).append(without_byte_order_mark(fixed));
}

}  // namespace warpsan::nvcc
