#include "detectors/nan/report.h"

#include <algorithm>
#include <cmath>

#include "detectors/findings/words.h"

namespace warpsan::nan {
namespace {

using detect::Finding;
using emu::FloatFormat;

struct FormatWords {
  const char* name;
  const char* largest;
};

FormatWords words_for(FloatFormat format) {
  constexpr std::array<FormatWords, 6> kWords = {{{"double", "1.8e+308"},
                                                  {"float", "3.4e+38"},
                                                  {"half", "65504"},
                                                  {"bfloat16", "3.39e+38"},
                                                  {"e4m3", "448"},
                                                  {"e5m2", "57344"}}};
  return kWords.at(static_cast<std::size_t>(format));
}

// As few digits as tell it from its neighbours, in a float if it is one.
std::string text_of(double number) {
  if (std::isnan(number)) return "NaN";
  const auto single = static_cast<float>(number);
  return single == number ? fmt::format("{}", single) : fmt::format("{}", number);
}

std::vector<std::string> operands_of(const Operation& operation) {
  std::vector<std::string> texts;
  for (const double operand : std::span(operation.operands).first(std::ranges::count(operation.notation, '{')))
    texts.push_back(text_of(operand));
  return texts;
}

std::string formula_of(const Operation& operation) {
  std::string text(operation.notation);
  for (const std::string& operand : operands_of(operation)) {
    const std::size_t at = text.find("{}");
    const bool follows_operator =
        at >= 2 && std::string_view("+-*/").find(text[at - 2]) != std::string_view::npos && text[at - 1] == ' ';
    text.replace(at, 2, follows_operator && operand.starts_with('-') ? '(' + operand + ')' : operand);
  }
  return text;
}

std::string hint_for(const Operation& operation) {
  const std::string_view notation = operation.notation;
  const auto [first, second, third] = operation.operands;
  const bool meets_infinity = std::ranges::any_of(operation.operands, [](double each) { return std::isinf(each); });
  if (notation == "{} - {}" && meets_infinity && first < 0) {
    return "if these are a masked score and its row's maximum, the whole row so far is masked. Subtract 0 in place of "
           "a maximum that is -inf, or mask with a large finite number.";
  }
  if (meets_infinity || (std::isnan(operation.result) && notation.find("wgmma") != std::string_view::npos)) {
    return "keep the infinity out of this operation: test for it, or use a large finite number in its place. If it was "
           "not meant, another warning says where it began.";
  }
  if (notation == "{} / {}" && second == 0) return "test the divisor, or add a small number to it.";
  if (notation.starts_with("exp"))
    return "subtract the largest argument from all of them first, or clamp the argument.";
  if (notation.starts_with("sqrt") || notation.starts_with("log"))
    return "clamp the argument. Rounding can take a variance or a probability to zero, or just below.";
  if (std::isnan(operation.result) && operation.format != FloatFormat::e4m3)
    return "keep the arguments within the function's domain.";
  const FormatWords format = words_for(operation.format);
  return fmt::format("the largest {} is {}. Scale or clamp the values, or use a type with a wider range.", format.name,
                     format.largest);
}

}  // namespace

bool Operation::makes_non_finite() const {
  if (std::isnan(result)) return std::ranges::none_of(operands, [](double each) { return std::isnan(each); });
  return std::isinf(result) && std::ranges::all_of(operands, [](double each) { return std::isfinite(each); });
}

void report_operation(const emu::Lane& lane, const Operation& operation) {
  if (detect::is_muted(lane)) return;
  const bool is_nan = std::isnan(operation.result);
  const detect::Place place = detect::place_of(lane, *operation.site);
  const detect::Activity& activity = *detect::state_of(lane).activity;
  detect::count_finding(
      {detect::Kind::nan, report::Severity::warning, place, {}, is_nan ? 1U : 2U}, [&](Finding& finding) {
        const char* type = words_for(operation.format).name;
        finding.message = fmt::format(
            "{} in {}",
            is_nan ? "a NaN is made from operands that are not NaN" : "an infinity is made from finite operands",
            detect::name_of(activity));
        finding.locations.push_back(
            detect::locate(place, report::Role::failure, "",
                           fmt::format("{} gives {} in {}, by {}", formula_of(operation), text_of(operation.result),
                                       type, detect::name_of(lane))));
        detect::add_activity(finding, activity);
        finding.why = is_nan ? "every result that depends on this one is a NaN too."
                             : "an infinity becomes a NaN as soon as it is multiplied by zero, or meets another.";
        finding.hint = hint_for(operation);
        finding.details = {{"operation", formula_of(operation)},
                           {"operands", fmt::format("{}", fmt::join(operands_of(operation), ","))},
                           {"result", text_of(operation.result)},
                           {"type", type},
                           {"launch", std::to_string(lane.block->execution->serial)},
                           {"block", std::to_string(lane.block->number)},
                           {"thread", std::to_string(lane.rank)}};
      });
}

void report_unchecked(const emu::Lane& lane) {
  const detect::Activity& activity = *detect::state_of(lane).activity;
  const detect::FindingKey key = {.kind = detect::Kind::nan,
                                  .severity = report::Severity::warning,
                                  .first = {activity.site},
                                  .kernel = detect::kernel_name_of(activity)};
  detect::count_finding(key, [&](Finding& finding) {
    finding.message = fmt::format("--nan could not check {}, which was built without -G", detect::name_of(activity));
    finding.locations.push_back(detect::locate(key.first, report::Role::call));
    finding.kernel = key.kernel;
    finding.hint = "build it with -G. 'warpsan run --nan' does that by itself.";
  });
}

}  // namespace warpsan::nan
