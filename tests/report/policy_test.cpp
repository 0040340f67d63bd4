#include "detectors/report/policy.h"

#include <filesystem>

#include "detectors/report/publisher.h"
#include "emu/abi/exit_status.h"
#include "tests/report/scratch.h"

namespace warpsan::report {
namespace {

using testing::HasSubstr;

constexpr const char* kSource = "__global__ void fill(int* p) {\n  p[0] = 1;\n  x = p[1];\n  p[0] = 1;\n}\n";

class PolicyTest : public Scratch {
 protected:
  void SetUp() override {
    Scratch::SetUp();
    std::filesystem::create_directory("src");
    write_file("src/a.cu", kSource);
  }

  [[nodiscard]] Finding race(unsigned write_line = 2, unsigned read_line = 3,
                             const std::string& file = "src/a.cu") const {
    Location read = at(Role::read, file, read_line, 7);
    read.stack = {{"load", file, read_line, 7}};
    return annotated({.message = "race on p[0]",
                      .locations = {at(Role::write, file, write_line, 8), read, at(Role::launch, "main.cu", 9, 1)},
                      .kernel = "lib::fill<int>",
                      .details = {{"variable", "p"}}});
  }

  static Outcome judged(const PolicyOptions& options, std::vector<Finding> findings) {
    Outcome outcome{.findings = std::move(findings)};
    Policy(options).apply(outcome);
    return outcome;
  }

  [[nodiscard]] bool suppresses(const std::string& rule) const {
    write_file("rules", rule);
    return judged({.suppressions = {"rules"}}, {race()}).findings.empty();
  }
};

TEST_F(PolicyTest, AFingerprintSurvivesEditsMovesAndSchedules) {
  const Finding original = race();
  // Stored baselines depend on this value.
  EXPECT_EQ(original.fingerprint, "e812e1549ac8bd32");

  std::filesystem::create_directory("elsewhere");
  write_file("elsewhere/a.cu",
             "void other() {\r\n  p[0] = 1;\r\n}\r\n__global__ void fill(int* p, int n) {\r\n  p[0] = 1; // why\r\n\r\n"
             "  x = p[ 1 ];\r\n}\r\n");
  Finding moved = race(5, 7, "elsewhere/a.cu");
  std::swap(moved.locations[0], moved.locations[1]);
  moved.locations[2].line = 40;
  moved.message = "race on p[7]";
  EXPECT_EQ(annotated(moved).fingerprint, original.fingerprint);
}

TEST_F(PolicyTest, DifferentFaultsHaveDifferentFingerprints) {
  EXPECT_NE(race(2).fingerprint, race(4).fingerprint);
  Finding other_kind = race();
  other_kind.kind = Kind::out_of_bounds;
  EXPECT_NE(annotated(other_kind).fingerprint, race().fingerprint);
  write_file("src/t.cu", "TEST(A, One) {\n  p[0] = 1;\n  x = p[1];\n}\nTEST(A, Two) {\n  p[0] = 1;\n  x = p[1];\n}\n");
  EXPECT_NE(race(2, 3, "src/t.cu").fingerprint, race(6, 7, "src/t.cu").fingerprint);
}

TEST_F(PolicyTest, ASuppressionNeedsAllItsConditions) {
  for (const char* rule : {"race", "*", "race kernel=fill file=src/*", "kind=race function=lo?d", "file=a.cu:3",
                           "race:fill", "race:*.cu", "variable=p # known", "kernel='lib::fill<int>'",
                           "Race Kernel=fill", "KIND=Race", "race\u00a0kernel=fill\u00a0\u00a0file=a.cu\u00a0"}) {
    EXPECT_TRUE(suppresses(rule)) << rule;
  }
  EXPECT_TRUE(suppresses("fingerprint=" + race().fingerprint));
  for (const char* rule :
       {"", "# race", "leak", "race kernel=fil", "race kernel=fill file=b.cu", "file=a.cu:4", "file=main.cu",
        "leak:fill", "kernel=Fill", "race\u00a0kernel=fill\u00a0file=b.cu", "file=x\u00a0a.cu"}) {
    EXPECT_FALSE(suppresses(rule)) << rule;
  }
}

TEST_F(PolicyTest, AMalformedSuppressionNamesItsLine) {
  for (const char* rule : {"races", "race fill", "race colour=red", "race kernel=", "race file='a", "kind=rac*"}) {
    EXPECT_THAT([&] { return suppresses(std::string("# first\r\n") + rule); }, is_refused_with("rules:2: ")) << rule;
  }
}

TEST_F(PolicyTest, SuppressionsSayWhatTheyHidAcrossProcesses) {
  write_file("rules", "race file=a.cu:2\nrace file=a.cu:4\nleak\n");
  const PolicyOptions options{.suppressions = {"rules"}};
  write_file("1.json", to_json(judged(options, {race(2)}), folder));
  write_file("2.json", to_json(judged(options, {race(2), race(4)}), folder));
  Outcome merged = load_reports({"."});
  Policy(options).apply(merged);
  EXPECT_FALSE(merged.failure_status());
  EXPECT_THAT(to_text(merged, {}), testing::StartsWith("rules:1: note: suppression 'race file=a.cu:2' hid 1 finding\n"
                                                       "rules:2: note: suppression 'race file=a.cu:4' hid 1 finding\n"
                                                       "rules:3: note: unused suppression 'leak'\n"));
}

TEST_F(PolicyTest, OnlyNewFindingsFailAgainstABaseline) {
  write_file("base.json", to_json({.findings = {race(2)}}, folder));
  const Outcome old = judged({.baseline = "base.json"}, {race(2)});
  EXPECT_FALSE(old.failure_status());
  write_file("base.json", to_json(old, folder));

  const Outcome grown = judged({.baseline = "base.json"}, {race(2), race(4)});
  EXPECT_EQ(grown.failure_status(), exit_status::kFindings);
  EXPECT_THAT(to_text(grown, {}), HasSubstr("1 error (1 in the baseline)"));
}

TEST_F(PolicyTest, AWarningInTheBaselineDoesNotExcuseAnError) {
  Finding warning = race();
  warning.severity = Severity::warning;
  write_file("base.json", to_json({.findings = {warning}}, folder));
  EXPECT_TRUE(judged({.baseline = "base.json"}, {race()}).failure_status());
  EXPECT_FALSE(judged({.baseline = "base.json", .warnings_as_errors = true}, {warning}).failure_status());
}

TEST_F(PolicyTest, FiltersNeverHideWhatEndedTheRun) {
  EXPECT_TRUE(judged({.omitted_checks = {Kind::race}}, {race()}).findings.empty());
  EXPECT_TRUE(judged({.kernels = {"scan"}}, {race()}).findings.empty());
  EXPECT_EQ(judged({.kernels = {"scan", "fill"}}, {race()}).findings.size(), 1);
  EXPECT_EQ(judged({.omitted_checks = {Kind::deadlock}}, {{.kind = Kind::deadlock}}).findings.size(), 1);
}

TEST_F(PolicyTest, MergingFoldsRepeatsAndKeepsDistinctFindings) {
  Finding sibling = race();
  sibling.message = "another rule at the same place";
  Finding repeat = race();
  repeat.message = "race on p[31]";
  repeat.seed = 5;
  Outcome merged{.findings = {race()}, .coverage = {.launches = 1}};
  merge(merged, {.findings = {sibling, repeat, race(4)}, .coverage = {.launches = 2}});
  ASSERT_EQ(merged.findings.size(), 3);
  EXPECT_EQ(merged.findings[0].count, 2);
  EXPECT_EQ(merged.findings[0].seed, 0);
  EXPECT_EQ(merged.findings[1].message, sibling.message);
  EXPECT_EQ(merged.coverage.launches, 3);
}

TEST_F(PolicyTest, ASavedReportReadsTheSameWithoutItsSources) {
  Outcome outcome{.findings = {race()}, .omitted_checks = {Kind::leak}, .coverage = {1, 2, 3, 4, 5}, .expected = 2};
  outcome.findings[0].table = {{"a", "b"}, {"1", "2"}};
  outcome.processes = {{.program = "t", .end = Process::End::unsupported, .reason = "x", .where = race().locations[0]}};
  const std::string json = to_json(outcome, folder);
  std::filesystem::remove_all("src");
  const Outcome loaded = parse_json(json, "saved");
  EXPECT_EQ(to_text(loaded, {}), to_text(outcome, {}));
  EXPECT_EQ(to_json(loaded, folder), json);
}

TEST_F(PolicyTest, ABadReportIsRefusedByName) {
  for (const char* text : {"", "[]", R"({"version": 1, "findings": [{"kind": "ra)", R"({"version": 1, "findings": 3})",
                           R"({"version": 1, "findings": [{"kind": 3}]})", R"({"version": "2.1.0", "runs": []})"}) {
    EXPECT_THAT([&] { parse_json(text, "r.json"); }, is_refused_with("'r.json' is not a warpsan report")) << text;
  }
  EXPECT_THAT([] { parse_json(R"({"version": 2, "findings": []})", "r.json"); }, is_refused_with("a newer warpsan"));
  EXPECT_THAT([] { load_reports({"src"}); }, is_refused_with("no report (*.json) in 'src'"));
}

TEST_F(PolicyTest, AProgramThatDidNotRunNeverPasses) {
  const Outcome killed{.processes = {{.end = Process::End::unfinished}}};
  EXPECT_EQ(killed.failure_status(), exit_status::kInternal);
  const Outcome unbuilt{.processes = {{.end = Process::End::unstarted, .status = 65, .reason = "it does not compile"}}};
  EXPECT_EQ(unbuilt.failure_status(), 65);
  EXPECT_THAT(to_text(unbuilt, {}), HasSubstr("the program was not checked: it does not compile"));
}

}  // namespace
}  // namespace warpsan::report
