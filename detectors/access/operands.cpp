// Checks the operands of a library call, element by element.
//
// To shadow memory the call is one thread, as a copy is, so record() finds its races with other work and none within
// it. On a GPU it is many threads in no fixed order, so any overlap of an output with another operand is a race too,
// unless the library says that it works in place. That is judged when the call ends, by sorting the ranges it touched.
#include <algorithm>
#include <deque>
#include <optional>

#include "detectors/access/operand_reports.h"
#include "detectors/findings/operand_sites.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/shadow/definedness.h"
#include "emu/core/events/hooks.h"

namespace warpsan::detect {
namespace {

using emu::Operand;
using emu::OperandUse;

// Null for pageable memory, which memory that is no longer registered has become again.
const emu::Object* object_of(const Operand& operand) {
  const emu::Object* object = emu::find_object(operand.pointer);
  return object != nullptr && object->freed && object->family == emu::Family::registered ? nullptr : object;
}

// A column's elements are evenly spaced, so if any is outside the object, its first or its last is.
std::optional<StrayElement> find_stray_element(const Operand& operand, const emu::Object& object) {
  const auto size = static_cast<int>(operand.element_size);
  const auto start = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(operand.pointer) - object.begin);
  const auto is_outside = [&](emu::ElementOffset offset) {
    // The first test keeps the product from wrapping.
    const auto limit = static_cast<emu::ElementOffset>(object.size);
    return offset != static_cast<std::int64_t>(offset) || start + offset * size < 0 ||
           start + (offset + 1) * size > limit;
  };
  for (std::int64_t j = 0; j < operand.layout.columns; ++j) {
    const auto [first_row, count, first] = operand.layout.column(j);
    if (count == 0) continue;
    if (is_outside(first)) return StrayElement{first_row, j, first};
    const emu::ElementOffset last = first + emu::ElementOffset{count - 1} * operand.layout.row_step;
    if (is_outside(last)) return StrayElement{first_row + count - 1, j, last};
  }
  return std::nullopt;
}

// Calls visit(address, bytes) for the operand's elements in order, with adjacent ones joined.
template <class Visit>
void for_each_range(const Operand& operand, Visit visit) {
  std::uintptr_t begin = 0, end = 0;
  const auto add = [&](emu::ElementOffset offset, std::int64_t count) {
    if (const std::uintptr_t address = operand.address(offset); address != end) {
      if (begin != end) visit(begin, end - begin);
      begin = end = address;
    }
    end += count * operand.element_size;
  };
  for (std::int64_t j = 0; j < operand.layout.columns && operand.layout.rows != 0; ++j) {
    const emu::Layout::Column column = operand.layout.column(j);
    const std::int64_t together = operand.layout.row_step == 1 ? column.count : 1;
    for (std::int64_t i = 0; i < column.count; i += together)
      add(column.offset + i * operand.layout.row_step, together);
  }
  if (begin != end) visit(begin, end - begin);
}

// The checks that are the same for the device and the host. False, after a report, if the access must not happen.
bool is_valid_in(const emu::Object& object, const OperandAccess& access, const Activity& activity) {
  const Operand& operand = access.operand;
  if (const auto stray = object.freed ? std::nullopt : find_stray_element(operand, object)) {
    report_operand_out_of_bounds(access, object, *stray);
    return false;
  }
  const UncheckedAccess first{activity, nullptr, access.site, operand.address(operand.layout.origin),
                              operand.element_size};
  if (object.freed) return validate(first, object);
  if (first.address % operand.element_size != 0) report_misaligned(first, object);

  // Parts of an object may be off limits: a pool's free memory, or addresses that are reserved and not mapped.
  bool valid = true;
  for_each_range(operand, [&](std::uintptr_t address, std::size_t bytes) {
    valid = valid && validate({activity, nullptr, access.site, address, bytes}, object);
  });
  return valid;
}

class OperandChecker final : public emu::OperandObserver {
 public:
  explicit OperandChecker(const emu::Operation& operation) : operation_(operation), state_(state_of(operation)) {}

  bool admit(const Operand& operand, OperandUse use) override {
    const OperandAccess access{operation_.api, operand, operand_site(operation_.site, operand, use)};
    const emu::Object* object = object_of(operand);
    if (object == nullptr) {
      report_operand_on_host(access);
      return false;
    }
    if (use == OperandUse::write && object->space == Space::constant) {
      report_invalid_pointer({*state_.activity, nullptr, access.site, operand.address(0), operand.element_size},
                             object);
      return false;
    }
    return is_valid_in(*object, access, *state_.activity);
  }

  bool on_read(const Operand& operand, InPlace in_place) override {
    const std::optional<std::uintptr_t> unwritten = access(operand, OperandUse::read, in_place);
    if (unwritten) {
      report_unwritten_operand({operation_.api, operand, operand_site(operation_.site, operand, OperandUse::read)},
                               *object_of(operand), *unwritten);
    }
    return !unwritten;
  }

  Unwritten on_move_from(const Operand& operand, InPlace in_place) override {
    if (!access(operand, OperandUse::read, in_place)) return {};
    const emu::Object& object = *object_of(operand);
    Unwritten unwritten(operand.layout.rows);
    for (std::size_t i = 0; i < unwritten.size(); ++i) {
      unwritten[i] = !unwritten_ranges(object, element_address(operand, i), operand.element_size).empty();
    }
    return unwritten;
  }

  void on_write(const Operand& operand, const Unwritten& unwritten) override {
    access(operand, OperandUse::write, InPlace::no);
    for (std::size_t i = 0; i < unwritten.size(); ++i) {
      if (unwritten[i]) mark_unwritten(*object_of(operand), element_address(operand, i), operand.element_size);
    }
  }

  void on_end() override {
    std::ranges::sort(ranges_, {}, &Range::begin);
    // Of the ranges so far, those that reach furthest.
    const Range *any = nullptr, *written = nullptr;
    for (const Range& range : ranges_) {
      const bool writes = range.use->site->kind == emu::SiteKind::write;
      if (const Range* other = writes ? any : written; other != nullptr && other->end > range.begin) {
        report_overlap(*(writes ? range : *other).use, *(writes ? *other : range).use, range.begin);
      }
      if (any == nullptr || range.end > any->end) any = &range;
      if (writes && (written == nullptr || range.end > written->end)) written = &range;
    }
  }

 private:
  // An Operand that outlives the call's description of it.
  struct Use {
    std::string name;
    Operand operand;
    const emu::Site* site;
  };
  struct Range {
    std::uintptr_t begin, end;
    const Use* use;
  };

  static std::uintptr_t element_address(const Operand& vector, std::size_t index) {
    return vector.address(vector.layout.origin + static_cast<std::int64_t>(index) * vector.layout.row_step);
  }

  // Records the access. Returns the address of the first element that it reads and that nothing has written.
  std::optional<std::uintptr_t> access(const Operand& operand, OperandUse use, InPlace in_place) {
    const emu::Object* object = operand.layout.empty() ? nullptr : object_of(operand);
    if (object == nullptr || object->shadow == nullptr) return std::nullopt;
    Use& kept =
        uses_.emplace_back(Use{std::string(operand.name), operand, &operand_site(operation_.site, operand, use)});
    kept.operand.name = kept.name;

    std::optional<std::uintptr_t> unwritten;
    for_each_range(operand, [&](std::uintptr_t address, std::size_t bytes) {
      // The write of the same elements stands for a read in place.
      if (in_place == InPlace::no) ranges_.push_back({address, address + bytes, &kept});
      CurrentAccess current(*state_.activity, state_.happened_before, *kept.site, *object);
      record(current, address, bytes);
      if (!current.met_unwritten || unwritten) return;
      const std::vector<ByteRange> gaps = unwritten_ranges(*object, address, bytes);
      if (!gaps.empty()) unwritten = address + gaps.front().offset / operand.element_size * operand.element_size;
    });
    return unwritten;
  }

  void report_overlap(const Use& output, const Use& other, std::uintptr_t address) const {
    report_overlapping_operands({operation_.api, output.operand, *output.site},
                                {operation_.api, other.operand, *other.site}, *object_of(output.operand), address);
  }

  const emu::Operation& operation_;
  const OperationState& state_;
  std::deque<Use> uses_;
  std::vector<Range> ranges_;
};

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

std::unique_ptr<OperandObserver> on_library_call(const Operation& operation) {
  ++counters().library_calls;
  return std::make_unique<OperandChecker>(operation);
}

bool on_host_operand(const char* api, const Operand& operand, OperandUse use, const Site* site) {
  const Object* object = object_of(operand);
  // What lies around registered memory is still the program's, so its bounds are not ours to judge.
  const bool pageable =
      object == nullptr || (object->family == Family::registered && find_stray_element(operand, *object));
  if (pageable && operand.pointer != nullptr) return true;

  const OperandAccess access{api, operand, operand_site(site, operand, use)};
  if (pageable) {
    report_operand_on_host(access);
    return false;
  }
  if (object->space == Space::global || object->space == Space::constant) {
    report_operand_on_device(access, *object);
    return false;
  }
  const UsingTicks using_ticks;
  HostThread& thread = HostThread::current();
  if (!is_valid_in(*object, access, thread.activity())) return false;
  for_each_range(operand, [&](std::uintptr_t address, std::size_t bytes) {
    CurrentAccess current(thread.activity(), thread.happened_before(), access.site, *object);
    record(current, address, bytes);
  });
  return true;
}

}  // namespace warpsan::emu::hooks
