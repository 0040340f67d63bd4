#include "emu/compiler/ptx/parser.h"

#include <gtest/gtest.h>

#include <bit>

namespace warpsan::ptx {
namespace {

using Kind = Statement::Kind;

Operand only_operand(const std::string& text) { return parse("op " + text + ";").at(0).operands.at(0); }

TEST(PtxParser, SplitsScopesLabelsAndInstructions) {
  const auto statements =
      parse("{ .reg .b32 r<2>, s; // a; comment\n top: @!p ld.global.L2::128B.v2.b32 {r0, r1}, [$1+-8]; /* } */ }");
  ASSERT_EQ(statements.size(), 5U);
  EXPECT_EQ(statements[0].kind, Kind::open_scope);
  ASSERT_EQ(statements[1].operands.size(), 3U);
  EXPECT_EQ(statements[1].operands[1].name, "r1");
  EXPECT_EQ(statements[2].kind, Kind::label);
  const Statement& load = statements[3];
  EXPECT_TRUE(load.guard->negated);
  EXPECT_EQ(load.modifiers, (std::vector<std::string>{"global", "L2::128B", "v2", "b32"}));
  EXPECT_EQ(load.operands.at(0).elements.size(), 2U);
  EXPECT_EQ(load.operands.at(1).name, "$1");
  EXPECT_EQ(load.operands.at(1).value, -8ULL);
  EXPECT_EQ(statements[4].kind, Kind::close_scope);
}

TEST(PtxParser, ACommentsOpeningDoesNotCloseIt) { EXPECT_EQ(only_operand("/*/ 1, */ 2").value, 2U); }

TEST(PtxParser, ReadsEveryFormOfLiteral) {
  EXPECT_EQ(only_operand("0x1fU").value, 31U);
  EXPECT_EQ(only_operand("017").value, 15U);
  EXPECT_EQ(only_operand("0b101").value, 5U);
  EXPECT_EQ(only_operand("1 + 2 * 3 << 1 | 1").value, 15U);
  EXPECT_EQ(only_operand("-0f3F800000").value, 0xbf800000U);
  EXPECT_EQ(only_operand("-2.5e1").value, std::bit_cast<std::uint64_t>(-25.0));
}

TEST(PtxParser, PastesConstantsIntoModifiersAndOffsets) {
  const Statement load = parse("ld.L2::$1B.b32 ${0:r}, [$2+$1*2];", {std::nullopt, 64}).at(0);
  EXPECT_EQ(load.modifiers.at(0), "L2::64B");
  EXPECT_EQ(load.operands.at(0).name, "$0");
  EXPECT_EQ(load.operands.at(1).value, 128U);
}

TEST(PtxParser, ANegatedNegativeConstantIsAnInteger) {
  const Operand operand = parse("op -$0;", {-5}).at(0).operands.at(0);
  EXPECT_EQ(operand.kind, Operand::Kind::integer);
  EXPECT_EQ(operand.value, 5U);
}

TEST(PtxParser, KeepsGoingAfterAMalformedStatement) {
  for (const std::string& bad : std::vector<std::string>{
           "add [a", "add {a,", "add 1/0", "@", ": add", ".shared .b8 x[4]", ".reg .b32 r<99999999>", "add a b",
           "add 99999999999999999999", "add " + std::string(100000, '(')}) {
    const auto statements = parse(bad + "; exit;");
    ASSERT_EQ(statements.size(), 2U) << bad;
    EXPECT_EQ(statements[0].kind, Kind::malformed) << bad;
    EXPECT_EQ(statements[1].name, "exit");
  }
}

}  // namespace
}  // namespace warpsan::ptx
