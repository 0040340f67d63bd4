// The declarations, against the manual's table and the headers that name them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <utility>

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
  // A class is named once for all its members.
  std::string_view last_class;
  for (std::string_view name : declaration.algorithms) {
    const std::string_view own_class = name.starts_with("Device") ? name.substr(0, name.find("::") + 2) : "";
    if (std::exchange(last_class, own_class) == own_class) name.remove_prefix(own_class.size());
    append(algorithms, fmt::format("`{}`", name));
  }
  for (const Part& part : declaration.parts) {
    if (part.role == Role::storage) continue;
    if (part.use == Use::read || part.use == Use::read_and_written) append(read, part.name);
    if (part.use == Use::written || part.use == Use::read_and_written) append(written, part.name);
  }
  for (const Limit& limit : declaration.limits) {
    const std::string sides =
        names_of(declaration, limit.first) +
        (limit.first == limit.second ? " with each other" : " with " + names_of(declaration, limit.second));
    if (limit.sharing == Sharing::none) append(overlap, "**none**: " + sides, "; ");
    if (limit.sharing == Sharing::exact) append(overlap, "**exact**: " + sides, "; ");
    if (limit.sharing == Sharing::indices) append(overlap, limit.requirement, "; ");
  }
  for (const auto& [term, words] : {std::pair{kSorted, "sorted input"},
                                    {kStrictWeakOrder, "strict weak ordering"},
                                    {kPartitioned, "partitioned input"},
                                    {kAssociative, "associative"},
                                    {kCommutative, "commutative"},
                                    {kImplied, "(a warning)"},
                                    {kUnstable, "(not stable)"}}) {
    if ((declaration.terms & term) != 0) append(terms, words, term == kUnstable || term == kImplied ? " " : ", ");
  }
  return fmt::format("| {} | {} | {} | {} | {} |\n", algorithms, read, written, overlap, terms);
}

// The functions that return a cudaError_t, in a header that has one class such as DeviceScan.
std::set<std::string> public_functions_in(const std::string& header) {
  std::set<std::string> names;
  std::string class_name;
  bool is_public = false, follows_result = false;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("struct ") && line.find(" Device") != std::string::npos) {
      class_name = line.substr(line.rfind(" Device") + 1);
      is_public = true;
    }
    if (line == "private:" || line == "public:") is_public = line == "public:";
    std::istringstream words(line);
    for (std::string word; words >> word && !word.starts_with("//") && word != "*";) {
      const std::size_t parenthesis = word.find('(');
      if (follows_result && is_public && std::isupper(word.front()) != 0 && parenthesis != std::string::npos)
        names.insert(class_name + "::" + word.substr(0, parenthesis));
      follows_result = word == "cudaError_t";
    }
  }
  EXPECT_FALSE(names.empty()) << class_name;
  return names;
}

void expect_table(const char* page, const std::vector<Declaration>& all) {
  std::string table = "| Algorithm | Reads | Writes | Overlap | Also requires |\n| --- | --- | --- | --- | --- |\n";
  for (const Declaration& declaration : all) table += row_of(declaration);
  EXPECT_NE(text_of(kRoot / page).find(table + "\n"), std::string::npos) << "the table should be:\n" << table;
}

TEST(Contracts, AreTheTableInTheManual) { expect_table("docs/thrust.md", declarations()); }

TEST(CubContracts, AreTheTableInTheManual) { expect_table("docs/cub.md", cub_declarations()); }

TEST(CubContracts, EachHaveAnEntryInTheTestOfTheirRules) {
  const std::string test = text_of(kRoot / "tests/thrust/cub_rules_test.cu");
  const std::map<Form, std::string_view> endings = {{Form::plain, ""},
                                                    {Form::in_place, "_in_place"},
                                                    {Form::double_buffer, "_double_buffer"},
                                                    {Form::three_way, "_three_way"}};
  for (const Declaration& declaration : cub_declarations()) {
    const auto has_entry = [&](std::string_view name) {
      name.remove_prefix(std::string_view("Device").size());
      const std::size_t colons = name.find("::");
      return test.find(fmt::format("{{\"{}_{}{}\"", name.substr(0, colons), name.substr(colons + 2),
                                   endings.at(declaration.form))) != std::string::npos;
    };
    EXPECT_TRUE(std::ranges::any_of(declaration.algorithms, has_entry)) << declaration.algorithms.front();
  }
}

// Against every version of CUB that is installed, so that a new one's additions do not go unchecked.
TEST(CubContracts, CoverEachFunctionOfCub) {
  std::set<std::string, std::less<>> declared;
  for (const Declaration& declaration : cub_declarations())
    declared.insert(declaration.algorithms.begin(), declaration.algorithms.end());
  std::vector<std::filesystem::path> folders = {"/usr/include/cub/device"};
  for (const char* version : {"2/include/cub/device", "3/include/cccl/cub/device"})
    folders.push_back(std::filesystem::path(WARPSAN_CCCL_DIR) / version);
  std::erase_if(folders, [](const auto& folder) { return !std::filesystem::exists(folder); });
  ASSERT_FALSE(folders.empty());
  for (const auto& folder : folders) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (!file.is_regular_file()) continue;
      EXPECT_TRUE(std::filesystem::exists(kRoot / "thrust_shim/include/cub/device" / file.path().filename())) << file;
      for (const std::string& name : public_functions_in(text_of(file)))
        EXPECT_TRUE(declared.contains(name)) << name << " of " << file;
    }
  }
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

  // The host system has all but those that are the device's alone.
  const std::string on_host = text_of(kRoot / "thrust_shim/include/warpsan/thrust/host_algorithms.h");
  for (const std::string& name : declared) {
    if (name.starts_with("async::") || name == "device_reference" || name == "reduce_into") continue;
    EXPECT_TRUE(on_host.find("(" + name + ",") != std::string::npos ||
                on_host.find("(" + name + ")") != std::string::npos)
        << name;
  }
}

}  // namespace
}  // namespace warpsan::thrust_shim
