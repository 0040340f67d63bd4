// The declarations, against the manual's table and the headers that name them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "thrust_shim/declaration.h"

namespace warpsan::thrust_shim {
namespace {

const std::filesystem::path kRoot = WARPSAN_SOURCE_DIR;

std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  list += fmt::format("{}{}", list.empty() ? "" : separator, item);
}

std::string names_of(const Declaration& declaration, const std::vector<Role>& roles) {
  std::string names;
  for (const Role role : roles) {
    const auto part = std::ranges::find(declaration.parts, role, &Part::role);
    append(names, part == declaration.parts.end() ? "an undeclared part" : part->name);
  }
  return names;
}

std::string row_of(const Declaration& declaration) {
  std::string algorithms;
  std::string read;
  std::string written;
  std::string overlap;
  std::string terms;
  for (const std::string_view name : declaration.algorithms) append(algorithms, fmt::format("`{}`", name));
  for (const Part& part : declaration.parts) {
    if (part.use == Use::read || part.use == Use::read_and_written) append(read, part.name);
    if (part.use == Use::written || part.use == Use::read_and_written) append(written, part.name);
  }
  for (const Limit& limit : declaration.limits) {
    const std::string sides = names_of(declaration, limit.first) + " with " + names_of(declaration, limit.second);
    if (limit.sharing == Sharing::none) append(overlap, "**none**: " + sides, "; ");
    if (limit.sharing == Sharing::exact) append(overlap, "**exact**: " + sides, "; ");
    if (limit.sharing == Sharing::indices) append(overlap, "no repeated index", "; ");
  }
  for (const auto& [term, words] : {std::pair{kSorted, "sorted input"},
                                    {kStrictWeakOrder, "strict weak ordering"},
                                    {kPartitioned, "partitioned input"},
                                    {kAssociative, "associative"},
                                    {kCommutative, "commutative"},
                                    {kUnstable, "(not stable)"}}) {
    if ((declaration.terms & term) != 0) append(terms, words, term == kUnstable ? " " : ", ");
  }
  return fmt::format("| {} | {} | {} | {} | {} |\n", algorithms, read, written, overlap, terms);
}

TEST(Contracts, AreTheTableInTheManual) {
  std::string table = "| Algorithm | Reads | Writes | Overlap | Also requires |\n| --- | --- | --- | --- | --- |\n";
  for (const Declaration& declaration : declarations()) table += row_of(declaration);
  EXPECT_NE(text_of(kRoot / "docs/thrust.md").find(table + "\n"), std::string::npos) << "the table should be:\n"
                                                                                     << table;
}

TEST(Contracts, CoverEachAlgorithmOnce) {
  std::multiset<std::string> declared;
  for (const Declaration& declaration : declarations()) {
    for (const std::string_view name : declaration.algorithms) declared.emplace(name);
    for (const Limit& limit : declaration.limits) EXPECT_FALSE(declaration.alternative.empty() || limit.first.empty());
  }
  // These three are called by name, not through the macros.
  std::multiset<std::string> offered = {"device_reference", "async::copy", "async::reduce"};
  for (const auto& file : std::filesystem::recursive_directory_iterator(kRoot / "thrust_shim/include/thrust")) {
    if (!file.is_regular_file()) continue;
    std::istringstream lines(text_of(file));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("WARPSAN_THRUST_")) continue;
      const std::size_t start = line.find('(') + 1;
      offered.insert((line.starts_with("WARPSAN_THRUST_ASYNC") ? "async::" : "") +
                     line.substr(start, line.size() - start - 1));
    }
  }
  EXPECT_EQ(declared, offered);
}

}  // namespace
}  // namespace warpsan::thrust_shim
