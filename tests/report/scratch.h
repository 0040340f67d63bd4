// What the report tests share: a folder of their own, and findings to put in it.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "detectors/report/sources.h"
#include "emu/support/files.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {

// Each test runs in an empty working directory.
class Scratch : public testing::Test {
 protected:
  void SetUp() override {
    folder = std::filesystem::canonical(std::filesystem::temp_directory_path()) / "warpsan-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    std::filesystem::current_path(folder);
    unsetenv("WARPSAN_OPTIONS");
  }

  void TearDown() override {
    std::filesystem::current_path("/");
    std::filesystem::remove_all(folder);
  }

  [[nodiscard]] Finding annotated(Finding finding) const {
    Sources(folder).annotate(finding);
    return finding;
  }

  std::string folder;
};

inline Location at(Role role, const std::string& file, unsigned line, unsigned column) {
  return {.role = role, .file = file, .line = line, .column = column};
}

inline auto is_refused_with(const std::string& text) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(text));
}

}  // namespace warpsan::report
