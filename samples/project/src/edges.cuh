#pragma once

#include <imaging/imaging.h>

namespace imaging {

// Beyond the image's sides, the nearest pixel repeats.
__device__ int pixel_at(View image, int x, int y);

}  // namespace imaging
