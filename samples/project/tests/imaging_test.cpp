#include <gtest/gtest.h>
#include <imaging/imaging.h>

namespace imaging {
namespace {

TEST(Blur, AveragesNeighbours) {
  const DeviceImage in(4, {0, 9, 0, 0, 3, 3, 3, 6});
  const DeviceImage out(4, std::vector<int>(8));
  blur(in.view(), out.view());
  EXPECT_EQ(out.download(), (std::vector<int>{3, 3, 3, 0, 3, 3, 4, 5}));
}

TEST(Levels, FindsTheBrightestPixel) {
  const DeviceImage image(3, {4, 8, 1, 7, 250, 2});
  EXPECT_EQ(brightest(image.view()), 250);
}

TEST(Levels, SubtractsTheBlackLevel) {
  const DeviceImage image(3, {10, 15, 30, 2, 2, 9});
  subtract_black_level(image.view());
  EXPECT_EQ(image.download(), (std::vector<int>{0, 5, 20, 0, 0, 7}));
}

}  // namespace
}  // namespace imaging
