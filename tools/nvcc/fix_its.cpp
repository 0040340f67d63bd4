#include "tools/nvcc/fix_its.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/core.h>

#include <cctype>
#include <filesystem>

#include "emu/support/strings.h"
#include "tools/nvcc/source_editor.h"

namespace warpsan::nvcc {
namespace {

namespace diag = clang::diag;

constexpr std::string_view kHelpers = "::warpsan::fix_its::";

// Applies fix-its to one file. Positions are indices of its tokens.
class Fixer {
 public:
  Fixer(std::string_view source, const std::string& file) : code_(source), file_(normal(file)) {}

  std::string run(const std::vector<Diagnostic>& errors) {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (is_triple(i, "<") && code_[i - 1] != "operator") fix_launch(i);
      if (is_one_of(code_[i], {"asm", "__asm", "__asm__"})) fix_assembly(i);
    }
    for (const Diagnostic& error : errors) fix(error);
    return code_.result();
  }

 private:
  static std::filesystem::path normal(const std::string& file) {
    return std::filesystem::path(file).lexically_normal();
  }

  [[nodiscard]] std::optional<std::size_t> locate(const Remark& remark) const {
    return normal(remark.file) == file_ ? code_.find(remark.line, remark.column) : std::nullopt;
  }

  void fix(const Diagnostic& error) {
    const Words spaces = error.execution_spaces();
    const bool uses_host_code = error.is({diag::err_ref_bad_target}) && !spaces.empty() && spaces.front() == "__host__";
    if (error.is({diag::err_cuda_ovl_target, diag::err_member_decl_does_not_match,
                  diag::err_member_decl_does_not_match_suggest, diag::err_function_template_spec_no_match})) {
      merge_execution_spaces(error);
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
      if (const auto at = locate(error)) fix_at(*at, error);
      for (const Remark& note : error.notes) {
        if (const auto at = locate(note); at && !note.id) fix_at(*at, error);
      }
    }
  }

  void fix_at(std::size_t at, const Remark& error) {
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

  // Spaces take the token's place, so that no column changes.
  void blank_out(std::size_t at) { code_.replace(at, std::string(code_[at].size(), ' ')); }

  // nvcc ignores a memory space on a parameter, and __device__ beside __shared__.
  void drop_memory_space(std::size_t at) {
    const bool is_redundant = code_[at] == "__device__" && find_in_statement(at, "__shared__") < code_.size();
    if (is_redundant || is_in_parentheses(at)) blank_out(at);
  }

  // All of the file's go at once. They are only hints, and have no effect on what a program does.
  void comment_out_unroll_pragmas() {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (code_[i] == "#" && code_[i + 1] == "pragma" && code_[i + 2] == "unroll") code_.replace(i, "//");
    }
  }

  [[nodiscard]] bool is_triple(std::size_t i, std::string_view bracket) const {
    return code_[i] == bracket && code_[i + 1] == bracket && code_[i + 2] == bracket;
  }

  void fix_launch(std::size_t open) {
    for (std::size_t close = open + 3; close < code_.size() && code_[close] != ";"; ++close) {
      if (code_[close] == "{") {
        if (close == open + 3 || code_[close - 1] == ",") code_.insert_before(close, "dim3");
        close = code_.partner(close);
      }
      if (code_[close] == "(") close = code_.partner(close);
      if (!is_triple(close, ">") || code_[close + 3] != "(") continue;
      // The first bracket and the last move up to the middle one, so that no other column changes.
      for (const std::size_t first : {open, close}) {
        code_.replace(first, "");
        code_.replace(first + 1, std::string(3, code_[first].front()));
        code_.replace(first + 2, "");
      }
      return;
    }
  }

  void fix_assembly(std::size_t keyword) {
    std::size_t first = keyword + 1;
    while (is_one_of(code_[first], {"volatile", "__volatile", "__volatile__", "("})) ++first;
    std::size_t end = first;
    while (!is_one_of(code_[end], {"", ":", ")", ";"})) ++end;
    if (code_[end] != ":") return;  // with no operands, a percent sign is plain text

    for (std::size_t i = first; i < end; ++i) {
      std::string text(code_[i]);
      for (std::size_t at = text.find('%'); at < text.size() && at + 2 < text.size(); at = text.find('%', at + 2)) {
        // %0 is an operand, and so is %n0, which has a modifier.
        const bool names_register = std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0 &&
                                    std::isdigit(static_cast<unsigned char>(text[at + 2])) == 0;
        if (names_register) text.insert(at, "%");
      }
      code_.replace(i, text);
    }
  }

  [[nodiscard]] std::size_t start_of_statement(std::size_t at) const {
    const bool in_macro = code_.is_in_directive(at);
    while (!is_one_of(code_[at - 1], {"", ";", "{", "}", "#"}) && code_.is_in_directive(at - 1) == in_macro) --at;
    return at;
  }

  // The position of `word` in the statement around `at`, up to its body if it has one. Beyond the tokens if absent.
  [[nodiscard]] std::size_t find_in_statement(std::size_t at, std::string_view word) const {
    for (std::size_t i = start_of_statement(at); !is_one_of(code_[i], {"", ";", "{"}); ++i) {
      if (code_[i] == word) return i;
    }
    return code_.size();
  }

  [[nodiscard]] bool is_in_parentheses(std::size_t at) const {
    for (std::size_t i = start_of_statement(at); i < at; ++i) {
      if (code_[i] == "(" && code_.partner(i) > at) return true;
    }
    return false;
  }

  // The start of the declaration at namespace scope that holds `at`.
  [[nodiscard]] std::size_t start_of_outermost(std::size_t at) const {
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

  // Turns `__shared__ T a, b[4];` into `struct Holder { T a, b[4]; };`, which works out each name's type, followed by a
  // WARPSAN_UNCONSTRUCTED for each name, which declares storage of that type. See warpsan/fix_its.h.
  void leave_unconstructed(std::size_t name) {
    const std::size_t start = start_of_statement(name);
    const std::size_t keyword = find_in_statement(name, "__shared__");
    if (keyword > name || start == start_of_outermost(name) || code_.is_in_directive(name)) return;
    const std::string holder = fmt::format("__warpsan_types_of_{}", code_[name]);
    std::string variables;
    std::size_t end = name;
    for (bool is_named = false; code_[end] != ";"; ++end) {
      if (is_one_of(code_[end], {"", "=", "{", "("})) return;  // nvcc too refuses an initialiser
      if (code_[end] == "[") end = code_.partner(end);
      if (code_.is_word(end) && !is_named)
        variables += fmt::format(" WARPSAN_UNCONSTRUCTED({}, {});", holder, code_[end]);
      is_named = code_[end] != "," && (is_named || code_.is_word(end));
    }
    for (std::size_t i = start; i < name; ++i) {
      const std::string_view kept = is_one_of(code_[i], {"__shared__", "__device__", "static"}) ? "" : code_[i];
      code_.replace(i, (i == start ? "struct " + holder + " { " : "") + std::string(kept));
    }
    code_.insert_after(end, " };" + variables);
  }

  // nvcc gives a function every execution space that any of its declarations has. Clang takes declarations that differ
  // in them for overloads, so they are made to agree.
  void merge_execution_spaces(const Diagnostic& error) {
    for (const Remark& note : error.notes) {
      if (note.is({diag::note_previous_declaration}) && !contains(error.message, "__global__")) {
        add_execution_spaces(error, {"__host__", "__device__"});
        add_execution_spaces(note, {"__host__", "__device__"});
      } else if (note.is({diag::note_member_def_close_match})) {
        add_execution_spaces(error, {"__device__"});
        add_execution_spaces(note, {"__device__"});
      } else if (note.is({diag::note_cuda_ovl_candidate_target_mismatch})) {
        if (!add_execution_spaces(error, {"__device__"})) add_execution_spaces(error, {"__host__"});
      }
    }
  }

  // Inserts each of `spaces` that the declaration lacks, before the function's qualified name. Returns whether it did.
  bool add_execution_spaces(const Remark& declaration, std::initializer_list<std::string_view> spaces) {
    const std::optional<std::size_t> name = locate(declaration);
    if (!name) return false;
    std::string missing;
    for (const std::string_view space : spaces) {
      if (find_in_statement(*name, space) == code_.size()) missing += std::string(space) + " ";
    }
    if (missing.empty()) return false;
    std::size_t first = *name;
    while (code_[first - 1] == ":" && code_[first - 2] == ":") {
      first = code_[first - 3] == ">" ? code_.partner(first - 3) - 1 : first - 3;
    }
    code_.insert_before(first, missing);
    return true;
  }

  // Makes the function around `inside` inline, because clang compiles such a function for the device only if a kernel
  // calls it.
  void compile_only_if_called(std::size_t inside) {
    std::size_t start = start_of_outermost(inside);
    if (code_[start] == "template" && code_[start + 1] == "<") start = code_.partner(start + 1) + 1;
    if (code_[start] == "extern" && code_[start + 1].starts_with('"')) start += 2;
    const bool cannot_help = is_one_of(code_[start], {"struct", "class", "template"}) ||
                             find_in_statement(start, "__global__") < code_.size() ||
                             find_in_statement(start, "inline") < code_.size();
    if (!cannot_help) code_.insert_before(start, "inline ");
  }

  // Turns `int a[n] = {1};` into `int a[n], *unused = initialise(&a[0], sizeof a, {1});`. Clang points at the array's
  // name or at its length.
  void initialise_by_call(std::size_t at) {
    std::size_t name = at;
    if (code_[at + 1] != "[") {
      while (name < code_.size() && code_[name + 1] != "[") --name;
    }
    std::string first(code_[name]);
    std::size_t sign = name + 1;
    for (; code_[sign] == "["; sign = code_.partner(sign) + 1) first += "[0]";
    const std::size_t open = code_[sign] == "=" ? sign + 1 : sign;
    if (!code_.is_word(name) || code_[open] != "{") return;
    const std::string call = fmt::format(", *{0}__initialised [[maybe_unused]] = {1}initialise(&{2}, sizeof {0}, ",
                                         code_[name], kHelpers, first);
    code_.replace(sign, sign == open ? call + "{" : call);
    code_.insert_after(code_.partner(open), ")");
  }

  // Turns `p + n` into `p + Bytes() + n`, and `p += n` into `p += Bytes() = n`.
  void count_bytes(std::size_t sign) {
    if (!is_one_of(code_[sign], {"+", "-"}) || code_[sign + 1] == code_[sign]) return;
    if (code_[sign + 1] == "=") {
      code_.insert_after(sign + 1, fmt::format(" {}Bytes() =", kHelpers));
    } else {
      code_.insert_before(sign, fmt::format("+ {}Bytes() ", kHelpers));
    }
  }

  // Clang points at the member's name, at the operator before it, or at the start of the path that leads to it.
  void name_as_template(std::size_t at) {
    for (std::size_t i = at; code_.is_word(i) || is_one_of(code_[i], {":", ".", "-", ">"}); ++i) {
      if (code_[i + 1] == "[" || code_[i + 1] == "(") {
        i = code_.partner(i + 1);
      } else if (code_[i + 1] == "<") {
        const std::size_t close = code_.partner(i + 1);
        const bool is_member = is_one_of(code_[i - 1], {":", ".", ">"});
        if (is_member && (i == at || code_[close + 1] == "(")) {
          code_.insert_before(i, "template ");
          return;
        }
        i = close;
      }
    }
  }

  void compare_with_null(std::size_t sign) {
    const std::size_t right = code_[sign + 1] == "=" ? sign + 2 : sign + 1;
    for (const std::size_t operand : {right, sign - 1}) {
      if (!is_one_of(code_[operand], {"0", "NULL", R"('\0')"})) continue;
      code_.replace(operand, "(void*)0");
      return;
    }
  }

  // Turns `(int)p` into `(int)(unsigned long)p`.
  void widen_cast(std::size_t cast) {
    if (code_[cast] == "(") code_.insert_after(code_.partner(cast), "(unsigned long)");
    if (code_[cast] == "reinterpret_cast" && code_[cast + 1] == "<") {
      code_.replace(cast, "");
      code_.replace(cast + 1, "(");
      code_.replace(code_.partner(cast + 1), ")(unsigned long)");
    }
  }

  SourceEditor code_;
  std::filesystem::path file_;
};

}  // namespace

std::string apply_fix_its(std::string_view source, const std::string& file, const std::vector<Diagnostic>& errors) {
  // Plain C++ has no prelude to bring the helpers.
  constexpr std::string_view kPreamble = "#include <warpsan/fix_its.h>\n#line 1\n";
  if (source.starts_with(kPreamble)) source.remove_prefix(kPreamble.size());
  std::string fixed = Fixer(source, file).run(errors);
  if (!contains(fixed, kHelpers)) return fixed;
  return std::string(kPreamble).append(without_byte_order_mark(fixed));
}

}  // namespace warpsan::nvcc
