// The detector of NaNs and infinities, which --nan turns on.
//
// THE RULE. No operation of device code makes a NaN from operands that are not NaN, or an infinity from finite ones,
// unless a choice then drops the result. These are IEEE 754's exceptions for an invalid operation, an overflow and a
// division by zero, which a GPU neither traps nor flags. Programs may mean them, so each is only a warning.
//
// THE METHOD. Code built with -G calls the entry points below after each operation; emu/compiler/debug/floats.cpp says
// how a result is followed through choices. A wgmma is checked here as a whole.
//
// WHAT IT MISSES: host code, cuBLAS and cuRAND, bulk reductions, and arithmetic on constants that the compiler folds.
// An atomic's sum is worked out just before it, so another worker's atomic can come between the two.
#include <warpsan/math_calls.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>

#include "detectors/findings/observer.h"
#include "detectors/findings/words.h"
#include "detectors/nan/products.h"
#include "detectors/nan/report.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::nan {
namespace {

bool is_on = false;

// An operation whose result may yet be dropped.
struct Pending {
  Operation operation;
  const emu::Site* cause = nullptr;  // the maker of an operand, which is pending too
};

struct Spilled {
  std::size_t size = 0;
  const emu::Site* maker = nullptr;
};

struct BlockFloats {
  bool has_hooks = false;
  std::map<std::pair<unsigned, const emu::Site*>, Pending> pending;  // the latest of each thread at each site
  std::map<std::uintptr_t, Spilled> spilled;                         // by address; they do not overlap
  std::vector<emu::Row> accumulators;                                // before the product that is being computed

  // The first that overlaps the bytes, if any does.
  auto find_spilled(std::uintptr_t address, std::size_t size) {
    auto found = spilled.lower_bound(address);
    if (found != spilled.begin() && std::prev(found)->first + std::prev(found)->second.size > address) --found;
    return found != spilled.end() && found->first < address + size ? found : spilled.end();
  }
};

BlockFloats& floats_of(const emu::Lane& lane) { return lane.block->attachments.get<BlockFloats>(); }

void report_pending(const emu::Lane& lane, const emu::Site* maker) {
  const auto pending = floats_of(lane).pending.extract({lane.rank, maker});
  if (!pending) return;  // another use has kept it
  report_pending(lane, pending.mapped().cause);
  report_operation(lane, pending.mapped().operation);
}

Narrow narrow_format(emu::FloatFormat format) {
  return format == emu::FloatFormat::bf16 ? Narrow::bfloat16 : Narrow::half;
}

std::size_t size_of(emu::FloatFormat format) {
  if (format == emu::FloatFormat::f64) return sizeof(double);
  return format == emu::FloatFormat::f32 ? sizeof(float) : sizeof(std::uint16_t);
}

double number_in(std::uint64_t bits, emu::FloatFormat format) {
  if (format == emu::FloatFormat::f64) return std::bit_cast<double>(bits);
  if (format == emu::FloatFormat::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return __warpsan_math_widen(static_cast<std::uint16_t>(bits), narrow_format(format));
}

double rounded(double number, emu::FloatFormat format) {
  if (format == emu::FloatFormat::f64) return number;
  if (format == emu::FloatFormat::f32) return __warpsan_math_double_to_float(number, Rounding::rn);
  return number_in(__warpsan_math_narrow(number, narrow_format(format), Rounding::rn), format);
}

class NanCheck final : public detect::Observer {
  [[nodiscard]] bool follows_lanes() const override { return true; }

  void on_block_begin(emu::Block& block) override { block.attachments.get<BlockFloats>() = {}; }

  void on_position(emu::Lane& lane, const emu::Site& /*site*/, emu::CodePoint /*point*/) override {
    floats_of(lane).has_hooks = true;
  }

  void on_block_end(emu::Block& block) override {
    const emu::Lane& lane = block.lanes().front();
    if (floats_of(lane).has_hooks || block.execution->has_failed() || detect::is_muted(lane)) return;
    const auto& call = detect::state_of(block.execution->operation).call;
    if (call == nullptr || !call->internal) report_unchecked(lane);
  }

  void on_product_operands(emu::Lane& lane, const emu::WarpProduct& quarter) override {
    const auto before =
        std::span(lane.matrix_registers->values).subspan(kFirstAccumulator, emu::accumulator_count(quarter.form));
    floats_of(lane).accumulators.assign(before.begin(), before.end());
  }

  void on_matrix_product(emu::Lane& lane, const emu::WarpProduct& quarter) override {
    const std::vector<emu::Row> before = std::exchange(floats_of(lane).accumulators, {});
    if (!before.empty()) check_product(lane, quarter, before);
  }
};

}  // namespace

std::unique_ptr<detect::Observer> make_observer() {
  is_on = true;
  return std::make_unique<NanCheck>();
}

}  // namespace warpsan::nan

namespace warpsan::emu {

const Site* __warpsan_float_result(const Site* site, const char* notation, FloatFormat format, double result,
                                   double first, double second, double third, const Site* maker) {
  if (!nan::is_on) return nullptr;
  // What one of CUDA's functions makes on the way to a finite result is its own affair.
  if (std::isfinite(result)) return maker != nullptr && maker->frame == site->frame ? nullptr : maker;
  const nan::Operation operation{site, notation, format, result, {first, second, third}};
  if (!operation.makes_non_finite()) return maker;
  const Lane& lane = *__warpsan_current_lane;
  nan::floats_of(lane).pending[{lane.rank, site}] = {operation, maker != site ? maker : nullptr};
  return site;
}

void __warpsan_float_kept(const Site* maker) {
  if (maker == nullptr) return;
  Lane& lane = *__warpsan_current_lane;
  const CodePoint point = code_point_of_caller();
  for (Observer* observer : lane_observers) observer->on_position(lane, *maker, point);
  nan::report_pending(lane, maker);
}

void __warpsan_float_stored(const void* address, std::size_t size, const Site* maker) {
  if (!nan::is_on) return;
  nan::BlockFloats& floats = nan::floats_of(*__warpsan_current_lane);
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  for (auto old = floats.find_spilled(start, size); old != floats.spilled.end(); old = floats.find_spilled(start, size))
    floats.spilled.erase(old);
  if (maker != nullptr) floats.spilled[start] = {size, maker};
}

const Site* __warpsan_float_loaded(const void* address, std::size_t size) {
  if (!nan::is_on) return nullptr;
  nan::BlockFloats& floats = nan::floats_of(*__warpsan_current_lane);
  const auto found = floats.find_spilled(reinterpret_cast<std::uintptr_t>(address), size);
  return found != floats.spilled.end() ? found->second.maker : nullptr;
}

void __warpsan_float_atomic(const Site* site, FloatFormat format, unsigned count, const void* address,
                            std::uint64_t bits) {
  if (!nan::is_on) return;
  Lane& lane = *__warpsan_current_lane;
  const Object& object = object_at(lane, address);
  const std::size_t size = nan::size_of(format);
  if (object.freed || !object.contains(reinterpret_cast<std::uintptr_t>(address), size * count)) return;
  std::uint64_t old_bits = 0;
  std::memcpy(&old_bits, address, size * count);
  for (unsigned index = 0; index < count; ++index) {
    const double old = nan::number_in(old_bits >> 8 * size * index, format);
    const double added = nan::number_in(bits >> 8 * size * index, format);
    const nan::Operation sum{site, "the atomic {} + {}", format, nan::rounded(old + added, format), {old, added}};
    if (sum.makes_non_finite()) report_operation(lane, sum);
  }
}

}  // namespace warpsan::emu
