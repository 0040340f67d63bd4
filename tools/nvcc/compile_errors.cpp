// Decides whether a file fails to compile through its own fault, or because it needs something that warpsan lacks.
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/core.h>

#include "tools/common/failure.h"
#include "tools/common/terminal.h"
#include "tools/nvcc/cccl.h"
#include "tools/nvcc/explanation.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

namespace diag = clang::diag;

bool is_missing_header(const Remark& error) { return error.is({diag::err_pp_file_not_found}); }

bool is_unknown_template(const Remark& error) {
  return error.is({diag::err_no_template, diag::err_no_template_suggest, diag::err_no_member_template,
                   diag::err_no_member_template_suggest});
}

bool is_undeclared(const Remark& error) {
  return is_unknown_template(error) ||
         error.is({diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest, diag::err_unknown_typename,
                   diag::err_unknown_typename_suggest, diag::ext_implicit_function_decl_c99});
}

// Whether the name was looked for in a namespace that starts with one of `prefixes`.
bool is_missing_from(const Remark& error, std::initializer_list<std::string_view> prefixes) {
  return error.is({diag::err_no_member, diag::err_no_member_suggest, diag::err_no_member_template,
                   diag::err_no_member_template_suggest, diag::err_typename_nested_not_found,
                   diag::err_unknown_nested_typename_suggest}) &&
         starts_with_any(between(error.message, "namespace '", "'"), prefixes);
}

// The name that clang proposes in place of an unknown one. Empty if it proposes none.
std::string_view suggestion(const Remark& error) {
  if (!error.is({diag::err_undeclared_var_use_suggest, diag::err_unknown_typename_suggest,
                 diag::err_no_template_suggest, diag::err_no_member_suggest, diag::err_no_member_template_suggest,
                 diag::err_unknown_nested_typename_suggest}))
    return {};
  const std::string_view head = std::string_view(error.message).substr(0, error.message.rfind('\''));
  return head.substr(head.rfind('\'') + 1);
}

// Whether clang's suggestion differs from the name by one letter. A different digit is no typing mistake: the toolkit
// has many names that differ only in 2D and 3D.
bool is_misspelled(const Diagnostic& error) {
  std::string_view written = error.subject();
  std::string_view meant = suggestion(error);
  if (meant.empty() || meant == written) return false;
  for (; !written.empty() && meant.starts_with(written.front()); meant.remove_prefix(1)) written.remove_prefix(1);
  for (; !written.empty() && meant.ends_with(written.back()); meant.remove_suffix(1)) written.remove_suffix(1);
  return written.size() <= 1 && meant.size() <= 1 && written.find_first_of("0123456789") == std::string_view::npos;
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [text](std::string_view name) { return contains(text, name); });
}

// The toolkit's names for device code, which is_toolkit_name() cannot know by a prefix.
bool is_missing_device_name(const Diagnostic& error) {
  const std::string_view name = error.subject();
  if (is_misspelled(error)) return false;
  if (is_missing_from(error, {"cooperative_groups", "nvcuda", "nvtx3"})) return true;
  if (!is_undeclared(error)) return false;
  if (name == "texture" || name == "surface") return is_unknown_template(error);
  return starts_with_any(name, {"tex1D", "tex2D", "tex3D", "texCubemap", "__cluster", "__mbarrier_", "__nvvm_"});
}

// Whether `error` is about device code that calls a function of the execution space `callee`.
bool device_code_calls(const std::string& callee, const Diagnostic& error) {
  const auto says_so = [&callee](const Remark& remark) {
    const Words spaces = remark.execution_spaces();
    return remark.is({diag::err_ref_bad_target, diag::note_ovl_candidate_bad_target}) &&
           (spaces == Words{callee, "__global__"} || spaces == Words{callee, "__device__"} ||
            spaces == Words{callee, "__host__", "__device__"});
  };
  return says_so(error) || std::ranges::any_of(error.notes, says_so);
}

// What the program uses that warpsan lacks, if that is what caused `error`.
std::string missing_feature(const Diagnostic& error) {
  const std::string_view name = error.subject();
  if (device_code_calls("__global__", error) && contains(without_colour(error.text), "<<<"))
    return "this form of launch from device code";
  if (device_code_calls("__host__", error) && is_device_runtime_function(name)) {
    // Fix-its give the program's own calls their device forms, but never touch a library.
    return fmt::format("'{}' in {}device code", name, contains(error.file, "/cub/") ? "CUB's " : "");
  }
  const bool is_lacking = is_missing_header(error)
                              ? is_toolkit_header(name)
                              : is_undeclared(error) && is_toolkit_name(name) && !is_misspelled(error);
  return is_lacking || is_missing_device_name(error) ? fmt::format("'{}'", name) : "";
}

bool needs_newer_cccl(const Diagnostic& error) {
  if (is_missing_header(error)) return starts_with_any(error.subject(), {"thrust/", "cub/", "cuda/", "nv/"});
  if (is_missing_from(error, {"thrust", "cub", "cuda"})) return true;
  if (is_undeclared(error)) return error.subject() == "cuda";
  // Later versions gave inclusive_scan an initial value.
  if (error.is({diag::err_ovl_no_viable_function_in_call})) return error.subject() == "inclusive_scan";
  // They also let a vector be constructed from a list in braces, or be assigned one.
  const bool sets_value = error.is({diag::err_ovl_no_viable_function_in_init}) ||
                          (error.is({diag::err_ovl_no_viable_oper}) && error.subject() == "=");
  return sets_value && mentions_any(error.text, {"device_vector", "host_vector", "vector_base"}) &&
         contains(error.text, "{");
}

bool needs_older_thrust(const Diagnostic& error) {
  // A header that the newer version has dropped was found in the system's.
  if (contains(error.text, "/usr/include/thrust/")) return true;
  const std::string_view name = error.subject();
  if (is_missing_header(error)) {
    return starts_with_any(name,
                           {"thrust/async/", "thrust/future", "thrust/event", "thrust/optional", "thrust/limits"});
  }
  return mentions_any(error.text, {"thrust::", "namespace 'thrust"}) &&
         (is_one_of(name,
                    {"identity", "unary_function", "binary_function", "unary_negate", "binary_negate", "not1", "not2",
                     "async", "optional", "nullopt", "null_type", "numeric_limits", "device_future", "device_event"}));
}

bool involves_cccl(const Diagnostic& error) {
  return mentions_any(without_colour(error.text), {"thrust::", "cub::", "cuda::", "/thrust/", "/cub/", "/cuda/std/"}) ||
         starts_with_any(error.subject(), {"THRUST_", "CUB_", "CCCL_", "_CCCL_"});
}

constexpr const char* kAskForOlder =
    "this version of Thrust has dropped what the program uses; leave --cccl out to build with the system's older "
    "version";

std::string ask_for_newer() {
  const std::optional<Cccl> newest = find_cccl();
  const bool is_at_hand = newest && newest->major() > 1;
  return fmt::format(
      "this build used the system's version of Thrust and CUB. If the program was written for a newer version, pass "
      "--cccl {} here or to 'warpsan env'{}",
      is_at_hand ? newest->major() : 3, is_at_hand ? "" : ", once you have run: " + how_to_install_cccl(3));
}

}  // namespace

bool is_beyond_fix_its(const Diagnostic& error) {
  return is_missing_header(error) ||
         error.is({diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest, diag::err_unknown_typename,
                   diag::err_unknown_typename_suggest, diag::err_pp_hash_error});
}

Explanation explain_compile_errors(const ClangOutput& output, const Request& request) {
  const std::vector<Diagnostic> errors = compile_errors(output);
  Explanation explanation{exit_status::kDoesNotCompile, merge_diagnostics(text_to_show(output))};
  if (errors.empty()) return explanation;

  // Only the first error is sure to be a cause rather than a consequence.
  const Diagnostic& first = errors.front();
  const bool uses_cccl = !request.cccl_folders.empty();
  const bool wrong_version = uses_cccl ? needs_older_thrust(first) : needs_newer_cccl(first);
  if (const std::string feature = missing_feature(first); !feature.empty()) {
    explanation.status = exit_status::kUnsupported;
    explanation.text = is_missing_header(first) ? "" : first.text;
    explanation.text += error_line(first.place, "warpsan does not support " + feature);
    if (!wrong_version) explanation.text += note_line("warpsan", kSupportNote);
  }
  if (wrong_version) explanation.text += note_line("warpsan", uses_cccl ? kAskForOlder : ask_for_newer());
  explanation.surely_needs_newer_cccl = !uses_cccl && wrong_version;
  explanation.may_need_newer_cccl = !uses_cccl && (wrong_version || involves_cccl(first));
  return explanation;
}

}  // namespace warpsan::nvcc
