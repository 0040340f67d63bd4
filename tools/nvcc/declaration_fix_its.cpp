// The fix-its that change declarations and directives.
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/core.h>

#include "emu/support/strings.h"
#include "tools/nvcc/fixer.h"

namespace warpsan::nvcc {

namespace diag = clang::diag;

// nvcc ignores a memory space on a parameter, and __device__ beside __shared__.
void Fixer::drop_memory_space(std::size_t at) {
  const bool is_redundant = code_[at] == "__device__" && find_in_statement(at, "__shared__") < code_.size();
  if (is_redundant || is_in_parentheses(at)) blank_out(at);
}

// All of the file's go at once. They are only hints, and have no effect on what a program does.
void Fixer::comment_out_unroll_pragmas() {
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (code_[i] == "#" && code_[i + 1] == "pragma" && code_[i + 2] == "unroll") code_.replace(i, "//");
  }
}

// Turns `#define HINT #pragma unroll` into `#define HINT _Pragma("unroll")`. nvcc preprocesses twice, and so needs
// none.
void Fixer::quote_pragma_in_macro(std::size_t hash) {
  std::string text;
  for (std::size_t i = hash + 2; code_.is_in_directive(i) && !code_.starts_line(i); ++i) {
    text += (text.empty() ? "" : " ") + std::string(code_[i]);
    blank_out(i);
  }
  // A count may be the macro's parameter, and unrolling changes no result.
  const bool is_hint =
      text.starts_with("unroll") || text.starts_with("nounroll") || text.starts_with("nv_") || contains(text, "\"");
  code_.replace(hash, is_hint ? "" : fmt::format("_Pragma(\"{}\")", text));
  code_.replace(hash + 1, "");
}

// Turns `__shared__ T a, b[4];` into `struct Holder { T a, b[4]; };`, which works out each name's type, followed by a
// WARPSAN_UNCONSTRUCTED for each name, which declares storage of that type. See warpsan/fix_its.h.
void Fixer::leave_unconstructed(std::size_t name) {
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
void Fixer::merge_execution_spaces(const Diagnostic& error) {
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

// Where a definition names no execution space, nvcc gives it that of the declaration. Clang takes it for a host
// overload.
void Fixer::inherit_execution_spaces(const Diagnostic& warning) {
  const std::optional<std::size_t> name = locate(warning);
  const Words spaces = warning.execution_spaces();
  if (!name || spaces != Words{"__host__", "__device__"} || find_in_statement(*name, "__host__") < code_.size()) return;
  // A program may well define a host function that only warpsan's headers have for the device, such as rsqrtf.
  const bool is_programs_own = std::ranges::any_of(warning.notes, [](const Remark& note) {
    return note.is({diag::note_previous_declaration}) && !contains(note.file, "/lib/warpsan/");
  });
  if (is_programs_own) add_execution_spaces(warning, {"__device__"});
}

// On the host side nvcc does not check what device code calls. So many projects mark a function for the device only
// where
// __CUDA_ARCH__ is defined. If it is a host function on the device side too, that side refuses the call.
void Fixer::let_device_code_call(const Diagnostic& error) {
  for (const Remark& note : error.notes) {
    if (note.is({diag::note_ovl_candidate_bad_target, diag::note_previous_decl}))
      add_execution_spaces(note, {"__host__", "__device__"});
  }
}

// Returns whether there is a whole body, outside a macro, that opens at `body`.
bool Fixer::empty_body(std::size_t body) {
  const std::size_t end = code_.partner(body);
  if (end == code_.size() || code_.is_in_directive(body)) return false;
  for (std::size_t i = body + 1; i < end; ++i) {
    if (code_[i] == "#" && code_[i + 1] == "pragma" && code_[i + 2] == "unroll") code_.replace(i, "//");
    if (!code_.is_in_directive(i)) code_.erase(i);
  }
  return true;
}

// On the host side nvcc does not instantiate a kernel's body, which may therefore use what is declared only where
// __CUDA_ARCH__ is defined. That side needs nothing from the body. Returns whether the error arose in a kernel.
bool Fixer::empty_kernel_around(const Diagnostic& error) {
  const auto empty_around = [&](const Remark& remark) {
    const std::optional<std::size_t> at = locate(remark);
    const std::optional<std::size_t> body = at ? enclosing_body_of(*at, "__global__") : std::nullopt;
    return body && empty_body(*body);
  };
  return empty_around(error) || std::ranges::any_of(error.notes, empty_around);
}

// Clang takes an unmarked constexpr function for __host__ __device__, and so on the device side it prefers a __device__
// overload that nvcc would never choose. If the function has no result, no constant needs its body on that side, which
// therefore gets a body that stops the run if a kernel reaches it. A word before `constexpr` may be a macro for an
// execution space, so such a function is left alone.
void Fixer::keep_on_host(std::size_t call) {
  const std::optional<std::size_t> body = enclosing_body_of(call, "constexpr");
  if (!body) return;
  const std::size_t keyword = find_in_statement(*body - 1, "constexpr");
  const bool may_be_marked = code_.is_word(keyword - 1) && !is_one_of(code_[keyword - 1], {"inline", "static"});
  if (may_be_marked || code_[keyword + 1] != "void" || !empty_body(*body)) return;
  code_.insert_after(*body, fmt::format("{}Absent<void>{{\"this constexpr function in device code\"}}();", kHelpers));
}

// Inserts each of `spaces` that the declaration lacks, before the function's qualified name. Returns whether it did.
bool Fixer::add_execution_spaces(const Remark& declaration, std::initializer_list<std::string_view> spaces) {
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
void Fixer::compile_only_if_called(std::size_t inside) {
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
void Fixer::initialise_by_call(std::size_t at) {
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

// nvcc lets a member of a template be constexpr though it has a variable that no constant expression could make. Such a
// function is only ever called at run time.
void Fixer::drop_constexpr_around(std::size_t inside) {
  const std::optional<std::size_t> body = enclosing_body_of(inside, "constexpr");
  if (!body) return;
  code_.replace(find_in_statement(*body - 1, "constexpr"),
                find_in_statement(*body - 1, "inline") < *body ? "" : "inline   ");
}

// A label lies in the scope of the initialised variable `name`. If the variable is not used from there on, braces end
// its scope before the label. Otherwise `int n = 1;` becomes `int n; n = 1;`.
void Fixer::let_jump_pass(std::size_t name) {
  std::optional<std::size_t> label;
  bool is_used_later = false;
  for (std::size_t i = name, depth = 0; i < code_.size() && (depth != 0 || code_[i] != "}"); ++i) {
    if (code_[i] == "{") ++depth;
    if (code_[i] == "}") --depth;
    const bool starts_statement = depth == 0 && is_one_of(code_[i - 1], {";", "}"});
    const bool is_label = code_[i] == "case" || (code_.is_word(i) && code_[i + 1] == ":" && code_[i + 2] != ":");
    if (!label && starts_statement && is_label) label = i;
    is_used_later = is_used_later || (label && code_[i] == code_[name]);
  }
  if (!label) return;
  if (is_used_later) {
    if (code_[name + 1] == "=") code_.insert_after(name, fmt::format("; {}", code_[name]));
    return;
  }
  // The braces take in all the statements since the last label, so that one pair serves all their variables.
  std::size_t first = name;
  const auto ends_label = [&](std::size_t i) {
    const std::size_t start = start_of_statement(i);
    const bool is_colon = code_[i] == ":" && code_[i - 1] != ":" && code_[i + 1] != ":";
    return is_colon && (code_[start] == "case" || i == start + 1) && find_in_statement(i, "?") > i;
  };
  while (first != 0 && code_[first - 1] != "{" && !ends_label(first - 1))
    first = code_[first - 1] == "}" ? code_.partner(first - 1) : first - 1;
  if (code_[first - 1] == "{") first = start_of_statement(name);
  code_.insert_after(first - 1, " {");
  code_.insert_after(*label - 1, " }");
}

}  // namespace warpsan::nvcc
