#include "detectors/report/expression.h"
#include "detectors/report/formats.h"
#include "tests/report/scratch.h"

namespace warpsan::report {
namespace {

using testing::HasSubstr;
using testing::Not;

class Text : public Scratch {
 protected:
  // The report of a write at this column of a file's first line.
  std::string excerpt(const std::string& content, unsigned column, const std::string& label = "") {
    write_file("a.cu", content);
    Location write = at(Role::write, "a.cu", 1, column);
    write.label = label;
    return to_text(annotated({.message = "fault", .locations = {write}}), {.directory = folder});
  }
};

// '@' stands where the debug information points.
TEST(Expression, IsGuessedFromOneColumn) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"out[dst] = @tile[tx][ty];", "tile[tx][ty]"},
      {"tile[ty][a[0]] @= in[src];", "tile[ty][a[0]]"},
      {"if (i < n) sum[i] @+= x;", "sum[i]"},
      {"if (i < n)sum[i]@<<=x;", "sum[i]"},
      {"if (ok) *out @= 1;", "*out"},
      {"else *(out + i) @= 1;", "*(out + i)"},
      {"(*count)@++;", "(*count)"},
      {"if (ok) @++bins[b];", "++bins[b]"},
      {"x = a + nodes[i].next->@value * 2;", "nodes[i].next->value"},
      {"x = @*p + 1;", "*p"},
      {"if (@a[i]<b && c>(d)) {", "a[i]"},
      {"reinterpret_cast<float4*>(p)[i] @= v;", "reinterpret_cast<float4*>(p)[i]"},
      {"@thrust::sort_by_key(keys, keys + n,  // more", "thrust::sort_by_key(keys, keys + n,"},
      {"@printf(\"(%d // \", x);", "printf(\"(%d // \", x)"},
      {"@scan<int, 4><<<1, n>>>(p);", "scan<int, 4><<<1, n>>>(p)"},
      {"scan<int>@<<<1, n>>>(p);", "scan<int><<<1, n>>>(p)"},
      {"@putchar(')' /* ) */, \"\\\")\") + 1;", "putchar(')' /* ) */, \"\\\")\")"},
      {"block.@sync();", "block.sync()"},
      {"@}", "}"},
      {"@= 3;", "="},
      {"x;@", ""},
  };
  for (auto [line, expected] : cases) {
    const std::size_t offset = line.find('@');
    line.erase(offset, 1);
    const TextRange range = expression_at(line, offset);
    EXPECT_EQ(line.substr(range.begin, range.end - range.begin), expected) << line;
  }
}

TEST_F(Text, ARaceReadsLikeACompilersDiagnostic) {
  write_file("t.cu",
             "__device__ float get(float* p) { return p[1]; }\n__global__ void k() {\n  __shared__ float tile[16];\n"
             "  tile[ty] = 1;\n  x = get(tile);\n}\n");
  Location read = at(Role::read, "t.cu", 1, 41);
  read.label = "4-byte read by thread (0,0,0)";
  read.stack = {{"cub::Load", "/usr/include/cub.h", 9, 1, true}, {"get", "t.cu", 1, 41}, {"k", "t.cu", 5, 7}};
  Location write = at(Role::write, "t.cu", 4, 12);
  write.note = "it conflicts with this write";
  write.label = "4-byte write by block (0,0,0), thread (1,0,0): warp 0, lane 1";
  Location declaration = at(Role::declaration, "t.cu", 3, 0);
  declaration.note = "'tile' is declared here";
  Outcome outcome;
  outcome.coverage = {.launches = 1, .threads = 4096};
  outcome.findings = {
      annotated({.message = "data race on 'tile[1]'",
                 .count = 1200,
                 .locations = {read, write, declaration, {.note = "launched by a graph"}},
                 .why = "neither thread has passed a barrier since the kernel began, so nothing puts the "
                        "write first.\nIt came first in this run.",
                 .hint = "add a barrier.",
                 .table = {{"threads", "wait at"}, {"0-31", "line 4"}},
                 .seed = 7})};
  EXPECT_EQ(to_text(outcome, {.directory = folder, .width = 80}), R"(t.cu:1:41: error: data race on 'tile[1]' [race]
    1 | __device__ float get(float* p) { return p[1]; }
      |                                         ^~~~
      |                                         4-byte read by thread (0,0,0)
      = in 'get', called from 'k' at t.cu:5:7
t.cu:4:3: note: it conflicts with this write
    4 |   tile[ty] = 1;
      |   ^~~~~~~~ 4-byte write by block (0,0,0), thread (1,0,0): warp 0, lane 1
t.cu:3:20: note: 'tile' is declared here
    3 |   __shared__ float tile[16];
      |                    ^~~~
warpsan: note: launched by a graph
  threads  wait at
  0-31     line 4
  why:  neither thread has passed a barrier since the kernel began, so nothing
        puts the write first.
        It came first in this run.
  hint: add a barrier.
  seen: 1,200 times; one is shown. Schedule seed: 7.

warpsan: 1 error; checked 1 launch (4,096 threads) and 0 Thrust calls
)");
}

TEST_F(Text, TheCaretLinesUpInAnyEncoding) {
  EXPECT_EQ(excerpt("\xEF\xBB\xBFp[i] = 1;\r\n", 9), excerpt("p[i] = 1;\n", 6));
  EXPECT_THAT(excerpt("\tx;\tp[i] = 1;", 10), HasSubstr("|     x;  p[i] = 1;\n      |         ^~~~\n"));
  EXPECT_THAT(excerpt("/*\xE9*/p[i] = 1;", 11), HasSubstr("| /*\uFFFD*/p[i] = 1;\n      |      ^~~~\n"));
  EXPECT_THAT(excerpt("/*é*/p[i] = 1;", 12), HasSubstr("| /*é*/p[i] = 1;\n      |      ^~~~\n"));
  EXPECT_THAT(excerpt("/*漢*/p[i] = 1;", 13), HasSubstr("| /*漢*/p[i] = 1;\n      |       ^~~~\n"));
}

TEST_F(Text, SourceTextCannotDriveTheTerminal) {
  EXPECT_THAT(excerpt("p[i] = 1; // \033[2J", 6, "\033[31m"), Not(HasSubstr("\033")));
}

TEST_F(Text, ALongLineIsShownAroundTheCaret) {
  const std::string text = excerpt(std::string(5000, ';') + "p[i] = 1" + std::string(5000, ';'), 5006);
  EXPECT_LT(text.size(), 300);
  EXPECT_THAT(text, HasSubstr("| ..." + std::string(40, ';') + "p[i] = 1;"));
  EXPECT_THAT(text, HasSubstr("| " + std::string(43, ' ') + "^~~~\n"));
}

TEST_F(Text, TheLabelSurvivesAMissingLine) {
  EXPECT_EQ(excerpt("", 3, "4-byte write"), "a.cu:1:3: error: fault [race]\n      | 4-byte write\n");
  EXPECT_THAT(excerpt("x;", 80, "4-byte write"), HasSubstr("| x;\n      | 4-byte write\n"));
}

TEST_F(Text, FindingsPastTheLimitAreCounted) {
  Outcome outcome;
  outcome.findings.resize(5);
  const std::string text = to_text(outcome, {.max_findings = 2});
  EXPECT_THAT(text, HasSubstr("3 more findings not shown"));
  EXPECT_THAT(text, HasSubstr("warpsan: 5 errors;"));
}

}  // namespace
}  // namespace warpsan::report
