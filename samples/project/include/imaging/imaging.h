#pragma once

#include <vector>

namespace imaging {

// Grey pixels in device memory, row after row.
struct View {
  int* pixels;
  int width;
  int height;
};

class DeviceImage {
 public:
  DeviceImage(int width, const std::vector<int>& pixels);
  ~DeviceImage();
  DeviceImage(const DeviceImage&) = delete;
  DeviceImage& operator=(const DeviceImage&) = delete;

  [[nodiscard]] View view() const { return view_; }
  [[nodiscard]] std::vector<int> download() const;

 private:
  View view_;
};

// Averages each pixel with its left and right neighbours.
void blur(View in, View out);

// Takes each row's first pixel as its black level, and subtracts it from the whole row.
void subtract_black_level(View image);

int brightest(View image);

}  // namespace imaging
