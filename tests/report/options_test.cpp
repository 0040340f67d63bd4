#include <filesystem>

#include "detectors/session/options/option_table.h"
#include "emu/support/strings.h"
#include "tests/report/scratch.h"

namespace warpsan::session {
namespace {

using report::is_refused_with;
using testing::ElementsAre;
using OptionsTest = report::Scratch;

TEST_F(OptionsTest, AnyValueSurvivesTheEnvironment) {
  const std::vector<Setting> settings = {{"json", "a b/\"c\" 'd' \\ #e:seed=3\n\xE9.json"},
                                         {"leaks", ""},
                                         {"kernel", "--scan<int, 4>"},
                                         {"sarif", " edge "}};
  EXPECT_EQ(parse_options(encode_options(settings)), settings);
}

TEST_F(OptionsTest, EverySpellingMeansTheSame) {
  for (const char* text : {"--seed 3 --leaks --kernel ns::k", "seed=3 leaks kernel=ns::k",
                           "--seed=3\n\t--leaks= kernel='ns::k'", "seed=3:leaks=:kernel=ns::k"}) {
    EXPECT_THAT(parse_options(text),
                ElementsAre(Setting{"seed", "3"}, Setting{"leaks", ""}, Setting{"kernel", "ns::k"}))
        << text;
  }
}

TEST_F(OptionsTest, BadValuesNameTheOptionAndTheValue) {
  for (const Setting& setting : std::vector<Setting>{{"seed", "-1"},
                                                     {"seed", "18446744073709551616"},
                                                     {"jobs", "2x"},
                                                     {"timeout", "nan"},
                                                     {"leaks", "maybe"},
                                                     {"color", "red"},
                                                     {"checks", "races"},
                                                     {"trace-block", "7-4"},
                                                     {"trace-limit", "99999999999G"},
                                                     {"log", "loud"}}) {
    EXPECT_THAT([&] { validate(setting); },
                testing::AllOf(is_refused_with("'" + setting.name + "'"), is_refused_with("'" + setting.value + "'")));
  }
  EXPECT_THAT([] { validate({"json", ""}); }, is_refused_with("needs a value"));
  EXPECT_THAT([] { parse_options("json='a"); }, is_refused_with("never closed"));
}

TEST_F(OptionsTest, ChecksAreChosenOrOmitted) {
  EXPECT_THAT(load_options({{"checks", "-race"}}).policy.omitted_checks, ElementsAre(report::Kind::race));
  EXPECT_THAT(load_options({{"checks", "all,-api-error"}}).policy.omitted_checks, ElementsAre(report::Kind::api_error));
  const Options chosen = load_options({{"checks", "race,leak"}});
  EXPECT_TRUE(chosen.optional_checks.contains(report::Kind::leak));
  EXPECT_FALSE(chosen.policy.omitted_checks.contains(report::Kind::race));
  EXPECT_TRUE(chosen.policy.omitted_checks.contains(report::Kind::misaligned));
}

TEST_F(OptionsTest, CommandLineBeatsEnvironmentBeatsTheNearestFile) {
  write_file("warpsan.conf",
             "\xEF\xBB\xBF# shared\r\nseed = 1\r\njobs = 1\r\ntimeout=1.5 # seconds\r\nleaks # a=b\r\n"
             "suppressions = known faults.txt\r\n");
  std::filesystem::create_directory("build");
  std::filesystem::current_path("build");
  setenv("WARPSAN_OPTIONS", "seed=2 jobs=2 json=out.json", 1);
  const Options options = load_options({{"seed", "3"}});
  EXPECT_EQ(options.seed, 3);
  EXPECT_EQ(options.jobs, 2);
  EXPECT_EQ(options.timeout_seconds, 1.5);
  EXPECT_TRUE(options.optional_checks.contains(report::Kind::leak));
  EXPECT_THAT(options.policy.suppressions, ElementsAre(folder + "/known faults.txt"));
  EXPECT_EQ(options.output.json, folder + "/build/out.json");
}

TEST_F(OptionsTest, CapitalsAndNoBreakSpacesAreAccepted) {
  write_file("warpsan.conf",
             "Seed\u00a0=\u00a07\nLEAKS = True\u00a0\nColor = Never\nChecks = All,\u00a0-Race\nStop-After = 3S\n"
             "Kernel = Fill\n");
  setenv("WARPSAN_OPTIONS", "Jobs=2:Timeout=4 --Quiet=Yes", 1);
  const Options options = load_options();
  EXPECT_EQ(options.seed, 7);
  EXPECT_TRUE(options.optional_checks.contains(report::Kind::leak));
  EXPECT_EQ(options.output.color, report::Color::never);
  EXPECT_THAT(options.policy.omitted_checks, ElementsAre(report::Kind::race));
  EXPECT_EQ(options.stop_after.seconds, 3);
  EXPECT_THAT(options.policy.kernels, ElementsAre("Fill"));
  EXPECT_EQ(options.jobs, 2);
  EXPECT_EQ(options.timeout_seconds, 4);
  EXPECT_TRUE(options.output.quiet);
}

TEST_F(OptionsTest, AMistakeNamesItsSource) {
  write_file("my.conf", "seed = 1\n\nsede = 2\n");
  EXPECT_THAT([] { load_options({{"config", "my.conf"}}); }, is_refused_with("my.conf:3: unknown option 'sede'"));
  setenv("WARPSAN_OPTIONS", "jobs=many", 1);
  EXPECT_THAT([] { load_options(); }, is_refused_with("WARPSAN_OPTIONS: option 'jobs'"));
}

TEST(Patterns, MatchKernelsAndPaths) {
  EXPECT_TRUE(matches_kernel("scan", "lib::scan<std::size_t, 4>"));
  EXPECT_TRUE(matches_kernel("lib::s?a*", "lib::scan<int>"));
  EXPECT_FALSE(matches_kernel("scan", "prescan"));
  EXPECT_FALSE(matches_kernel("scan<float>", "scan<int>"));
  EXPECT_TRUE(matches_path("vendor/*", "/src/vendor/deep/a[1].cu"));
  EXPECT_FALSE(matches_path("a.cu", "/src/extra.cu"));
  EXPECT_FALSE(matches_pattern("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

TEST_F(OptionsTest, WritingFollowsLinksAndLeavesNothingBehind) {
  std::filesystem::create_symlink("real.json", "link.json");
  require_writable("link.json");
  write_file("link.json", "new");
  EXPECT_TRUE(std::filesystem::is_symlink("link.json"));
  EXPECT_EQ(read_file("real.json"), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 2);
  EXPECT_THAT([] { require_writable("no/such.json"); }, is_refused_with("'no/such.json': No such file"));
  EXPECT_THAT([] { require_writable("."); }, is_refused_with("Is a directory"));
}

}  // namespace
}  // namespace warpsan::session
