// The form in which contracts.cpp and cub_contracts.cpp declare each algorithm's contract.
#pragma once

#include <warpsan/thrust/runtime.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsan::thrust_shim {

enum class Use : std::uint8_t { read, written, read_and_written, called };

struct Part {
  Role role;
  Use use;
  std::string_view name;  // without its article, and for a range without the word "range"
};

enum class Sharing : std::uint8_t {
  none,     // no element may be in both ranges
  exact,    // an element may be in both only at the same position
  indices,  // of one range with itself: the indices that lead into it must not repeat
};

// Two ranges without a limit may share an element at the same position: where Thrust's documentation is silent, only a
// conflict between different positions is a fault.
struct Limit {
  Sharing sharing;
  std::vector<Role> first, second;  // holds for each of the first with each of the second
  // For Sharing::indices: what the algorithm requires, as a clause, and how to meet that.
  std::string_view requirement = {}, hint = {};
};

struct Declaration {
  std::vector<std::string_view> algorithms;
  std::vector<Part> parts;
  std::vector<Limit> limits = {};
  std::string_view alternative = {};  // what to do about a broken limit
  unsigned terms = 0;
  Form form = Form::plain;
};

const std::vector<Declaration>& declarations();      // Thrust's
const std::vector<Declaration>& cub_declarations();  // in which a range's name is that of its parameter

// The words in which declarations are written.

constexpr Part reads(Role role, std::string_view name) { return {role, Use::read, name}; }
constexpr Part writes(Role role, std::string_view name) { return {role, Use::written, name}; }
constexpr Part updates(Role role, std::string_view name) { return {role, Use::read_and_written, name}; }
constexpr Part calls(Role role, std::string_view name) { return {role, Use::called, name}; }

inline Limit apart(std::vector<Role> first, std::vector<Role> second) {
  return {Sharing::none, std::move(first), std::move(second)};
}
inline Limit exact(std::vector<Role> first, std::vector<Role> second) {
  return {Sharing::exact, std::move(first), std::move(second)};
}
inline Limit distinct(Role role, std::string_view requirement, std::string_view hint) {
  return {Sharing::indices, {role}, {role}, requirement, hint};
}

}  // namespace warpsan::thrust_shim
