#include "emu/core/vectors/vector_code.h"

#include <cstdlib>
#include <string_view>

#include "emu/abi/processor.h"

namespace warpsan::emu {

VectorWidth widest_vectors() {
  __builtin_cpu_init();
  const char* chosen = std::getenv("WARPSAN_PROCESSOR");
  const std::string_view limit = chosen != nullptr ? chosen : "";
  if (limit == abi::kOldestProcessor || !abi::has_modern_processor()) return VectorWidth::sse2;
  return limit == abi::kModernProcessor || !abi::has_widest_processor() ? VectorWidth::avx2 : VectorWidth::avx512;
}

}  // namespace warpsan::emu
