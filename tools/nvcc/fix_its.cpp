#include "tools/nvcc/fix_its.h"

#include <fmt/core.h>

#include <filesystem>

#include "tools/nvcc/diagnostics.h"
#include "tools/nvcc/source_editor.h"

namespace warpsan::nvcc {
namespace {

constexpr std::string_view kHelpers = "::warpsan::fix_its::";

class Fixer {
 public:
  Fixer(std::string_view source, const std::string& file) : code_(source), file_(normal(file)) {}

  std::string run(const std::vector<CompileError>& errors) {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (is_triple(i, "<") && code_[i - 1] != "operator") fix_launch(i);
      if (is_one_of(code_[i], {"asm", "__asm", "__asm__"})) fix_assembly(i);
    }
    for (const CompileError& error : errors) fix(error);
    return code_.result();
  }

 private:
  static std::filesystem::path normal(const std::string& file) {
    return std::filesystem::path(file).lexically_normal();
  }

  [[nodiscard]] std::optional<std::size_t> locate(const Remark& remark) const {
    return normal(remark.file) == file_ ? code_.find(remark.line, remark.column) : std::nullopt;
  }

  void fix(const CompileError& error) {
    const std::string& message = error.message;
    if (contains(message, " cannot overload __") || message.starts_with("out-of-line definition of ") ||
        message.starts_with("no function template matches function template specialization")) {
      merge_execution_spaces(error);
    } else if (message.starts_with("reference to __host__ function '~")) {
      for (const Remark& note : error.notes) {
        if (note.message.ends_with(" declared here")) add_execution_spaces(note, {"__host__", "__device__"});
      }
    } else if (message.starts_with("reference to __host__ ") && message.ends_with(" in __host__ __device__ function")) {
      const Remark* outermost = &error;
      for (const Remark& note : error.notes) outermost = note.message.starts_with("called by ") ? &note : outermost;
      if (const auto at = locate(*outermost)) compile_only_if_called(*at);
    } else {
      // The words at fault are at the error, or in a macro that was expanded there.
      if (const auto at = locate(error)) fix_at(*at, message);
      for (const Remark& note : error.notes) {
        if (const auto at = locate(note); at && note.message.starts_with("expanded from ")) fix_at(*at, message);
      }
    }
  }

  void fix_at(std::size_t at, std::string_view message) {
    if (message == "initialization is not supported for __shared__ variables") {
      leave_unconstructed(at);
    } else if (message.starts_with("__shared__ variable ") && message.ends_with(" cannot be 'extern'")) {
      code_.replace(find_in_statement(at, "extern"), "      ");
    } else if (message.ends_with(" are not allowed on non-static local variables")) {
      if (is_in_parentheses(at) || (code_[at] == "__device__" && find_in_statement(at, "__shared__") < code_.size()))
        code_.replace(at, std::string(code_[at].size(), ' '));
    } else if (starts_with_any(message, {"missing 'template' keyword ", "use 'template' keyword ",
                                         "reference to overloaded function could not be resolved",
                                         "reference to non-static member function must be called"})) {
      name_as_template(at);
    } else if (starts_with_any(message, {"ordered comparison between pointer and zero",
                                         "comparison between pointer and integer"})) {
      compare_with_null(at);
    } else if (code_[at] == "alignas") {
      if (contains(message, "attribute"))
        code_.replace(at, "_Alignas");  // C's form may stand anywhere among specifiers
    } else if (message.starts_with("cast from pointer to smaller type ")) {
      widen_cast(at);
    } else if (message == "variable-sized object may not be initialized") {
      initialise_by_call(at);
    } else if (message == "arithmetic on a pointer to void") {
      count_bytes(at);
    } else if (message.starts_with("a type specifier is required") && code_[at] == "main") {
      code_.insert_before(at, "int ");
    } else if (contains(message, "'#pragma unroll")) {
      for (std::size_t i = 0; i < code_.size(); ++i) {
        if (code_[i] == "#" && code_[i + 1] == "pragma" && code_[i + 2] == "unroll") code_.replace(i, "//");
      }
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

  // The declaration becomes a struct's, which gives each name its type; see warpsan/fix_its.h.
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

  // nvcc joins what a function's declarations say, where clang sees a different function in each.
  void merge_execution_spaces(const CompileError& error) {
    for (const Remark& note : error.notes) {
      if (note.message == "previous declaration is here" && !contains(error.message, "__global__")) {
        add_execution_spaces(error, {"__host__", "__device__"});
        add_execution_spaces(note, {"__host__", "__device__"});
      } else if (note.message == "member declaration nearly matches") {
        add_execution_spaces(error, {"__device__"});
        add_execution_spaces(note, {"__device__"});
      } else if (note.message.ends_with("target attributes do not match")) {
        if (!add_execution_spaces(error, {"__device__"})) add_execution_spaces(error, {"__host__"});
      }
    }
  }

  // Puts those that the declaration lacks before the function's qualified name. Returns whether it lacked any.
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

  // Clang compiles an inline function for the device only if a kernel calls it.
  void compile_only_if_called(std::size_t inside) {
    std::size_t start = start_of_outermost(inside);
    if (code_[start] == "template" && code_[start + 1] == "<") start = code_.partner(start + 1) + 1;
    if (code_[start] == "extern" && code_[start + 1].starts_with('"')) start += 2;
    const bool cannot_help = is_one_of(code_[start], {"struct", "class", "template"}) ||
                             find_in_statement(start, "__global__") < code_.size() ||
                             find_in_statement(start, "inline") < code_.size();
    if (!cannot_help) code_.insert_before(start, "inline ");
  }

  // The initialiser moves to a second, unused declarator. Clang points at the array's name or at its length.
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

std::string apply_fix_its(std::string_view source, const std::string& file, std::string_view diagnostics) {
  // Plain C++ has no prelude to bring the helpers.
  constexpr std::string_view kPreamble = "#include <warpsan/fix_its.h>\n#line 1\n";
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (source.starts_with(kPreamble)) source.remove_prefix(kPreamble.size());
  std::string fixed = Fixer(source, file).run(compile_errors(diagnostics));
  if (!contains(fixed, kHelpers)) return fixed;
  if (fixed.starts_with(kByteOrderMark)) fixed.erase(0, kByteOrderMark.size());
  return std::string(kPreamble) + fixed;
}

}  // namespace warpsan::nvcc
