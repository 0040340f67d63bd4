#include "detectors/memory/report.h"

#include <optional>

#include "detectors/findings/operand_sites.h"
#include "detectors/findings/vector_names.h"
#include "detectors/findings/words.h"
#include "detectors/memory/frees.h"
#include "emu/core/device/parents_pointers.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

namespace {

constexpr std::uintptr_t kNullRegionBytes = std::uintptr_t{1} << 24;

AccessClass type_of(const UncheckedAccess& access) { return {access.site.kind, access.site.scope}; }

// `describe` fills in the message, the reason and the hint.
template <class Describe>
void report_fault(Kind kind, const UncheckedAccess& access, const emu::Object* object, const Describe& describe) {
  if (access.lane != nullptr ? is_muted(*access.lane) : access.activity.muted) return;
  const Place place = place_in(access.activity, &access.site);
  const emu::Variable* variable = object != nullptr ? object->variable : nullptr;
  count_finding({.kind = kind, .first = place, .variable = variable}, [&](Finding& finding) {
    const std::string who =
        access.lane != nullptr ? name_of(*access.lane) : name_of(EpochOwner(epoch_at(access.activity.first_tick)));
    const std::string label =
        fmt::format("{}-byte {} by {}{}", access.size, name_of(type_of(access)), who, through_operand(access.site));
    finding.locations.push_back(locate(place, role_of(type_of(access)), "", label));
    if (object != nullptr) add_object(finding, *object);
    add_activity(finding, access.activity);
    describe(finding);
    finding.message += " in " + name_of(access.activity);
  });
}

std::string position_outside(const UncheckedAccess& access, const emu::Object& object) {
  const std::uintptr_t end = object.begin + object.size;
  if (access.address < object.begin)
    return fmt::format("starts {} before the start of", counted(object.begin - access.address, "byte"));
  if (access.address == end) return "starts just past the end of";
  if (access.address > end) return fmt::format("starts {} past the end of", counted(access.address - end, "byte"));
  return fmt::format("runs {} past the end of", counted(access.size - (end - access.address), "byte"));
}

constexpr std::int64_t kIndexRange = std::int64_t{1} << 32;
// An index that has not wrapped may still miss its object by a grid's worth of elements.
constexpr std::int64_t kNearElements = std::int64_t{1} << 22;
// A step of 256 bytes would be mistaken for the distance between two allocations, a multiple of 2^40.
constexpr std::int64_t kLargestElementBytes = 128;

// An int has passed INT_MAX, in an object that has about that many elements. The size of an element is not known here,
// since the access may be to a member of one or to several.
bool is_signed_overflow(std::int64_t offset, std::int64_t size) {
  for (std::int64_t element = 1; element <= kLargestElementBytes; ++element) {
    const std::int64_t index = offset / element;
    if (-kIndexRange / 2 <= index && index < -kNearElements && index + kIndexRange <= size / element + kNearElements)
      return true;
  }
  return false;
}

// An unsigned has gone below zero, and so points almost 2^32 elements on.
bool is_unsigned_wrap(std::int64_t offset, std::int64_t size) {
  for (std::int64_t element = 1; element <= kLargestElementBytes; ++element) {
    const std::int64_t meant = offset - element * kIndexRange;
    if (offset - size > element * kNearElements && -element * kNearElements <= meant && meant < size) return true;
  }
  return false;
}

// Generated code does not test its arithmetic for overflow, which would slow every program. But an index that has
// wrapped is wrong by exactly 2^32, so undoing that leads back to the object, as it does after no other mistake.
std::optional<Explanation> explain_wrapped_index(const UncheckedAccess& access, const emu::Object& object) {
  const auto offset = static_cast<std::int64_t>(access.address - object.begin);
  const auto size = static_cast<std::int64_t>(object.size);
  if (is_signed_overflow(offset, size)) {
    return Explanation{
        "The index overflowed: it was computed as a 32-bit int, passed 2,147,483,647 and became negative.",
        "compute the index in 64 bits from its first operation on, as in (size_t)row * width + column."};
  }
  if (offset > 0 && (access.site.flags & emu::Site::kUnsignedIndex) != 0 && is_unsigned_wrap(offset, size)) {
    return Explanation{
        "The index wrapped: it is a 32-bit unsigned number that went below zero, and pointer arithmetic takes it for "
        "about 4 billion.",
        "convert the index to int where a negative one is meant, and otherwise keep it from going below zero."};
  }
  return std::nullopt;
}

// Whether the thread is in the last block, and no further past the end of an allocation than the block is long.
bool is_spare_thread(const UncheckedAccess& access, const emu::Object& object) {
  if (access.lane == nullptr || object.variable != nullptr) return false;
  const emu::Block& block = *access.lane->block;
  const std::uintptr_t past_the_end = access.address - (object.begin + object.size);
  return block.number + 1 == access.activity.grid.count() && access.lane->rank != 0 &&
         past_the_end < access.lane->rank * access.size;
}

// Null unless the access is to a range of a Thrust or CUB call.
const char* name_of_range(const UncheckedAccess& access) {
  if (access.lane == nullptr || access.activity.kind != Activity::Kind::call) return nullptr;
  const ContractRole& role = access.activity.contract->roles[EpochOwner(epoch_of(*access.lane)).role()];
  return role.range ? role.name : nullptr;
}

}  // namespace

void report_out_of_bounds(const UncheckedAccess& access, const emu::Object& object) {
  report_fault(Kind::out_of_bounds, access, &object, [&](Finding& finding) {
    const std::string what =
        access.site.size != 0 ? name_of_element(object, access.address, access.size) : name_of(object);
    finding.message = fmt::format("out-of-bounds {} of {}", name_of(type_of(access)), what);
    finding.why = fmt::format("the access {} the {} that its pointer belongs to.", position_outside(access, object),
                              counted(object.size, "byte"));
    if (const std::optional<Explanation> wrap = explain_wrapped_index(access, object)) {
      finding.why += ' ' + wrap->why;
      finding.hint = wrap->hint;
    } else if (object.space == Space::shared && object.variable->size == 0) {
      finding.hint = "dynamic shared memory has the size that the launch's third argument gives it, in bytes.";
    } else if (access.activity.kind == Activity::Kind::launch) {
      if (is_spare_thread(access, object))
        finding.hint = "check the index against the size, also for the spare threads of the last block.";
    } else if (const std::string vector = name_of_vector(object); !vector.empty()) {
      finding.hint =
          fmt::format("resize() '{}' first, or check the length and the indices against its size().", vector);
    } else {
      finding.hint = "check the length and the indices against the size that was allocated.";
    }
  });
}

void warn_of_row_overrun(const UncheckedAccess& access, const emu::Object& object, std::int64_t index,
                         std::size_t extent) {
  if (is_muted(*access.lane)) return;
  const Place place = place_in(access.activity, &access.site);
  const FindingKey key{Kind::out_of_bounds, report::Severity::warning, place, {}, 0, object.variable};
  count_finding(key, [&](Finding& finding) {
    const std::string what = name_of(type_of(access));
    const bool is_known = &object != &emu::local_memory;
    finding.message =
        fmt::format("subscript {} is outside its row of {}, in a {} of {} in {}", index, counted(extent, "element"),
                    what, is_known ? name_of(object) : "a local array", name_of(access.activity));
    finding.locations.push_back(locate(place, role_of(type_of(access)), "", what + " by " + name_of(*access.lane)));
    if (is_known) add_object(finding, object);
    add_activity(finding, access.activity);
    finding.why = "the access stays inside the array, but lands in another row than the one that it names.";
    finding.hint =
        "check the subscript against the row's length. To treat the rows as one, index a pointer to the first element.";
  });
}

void warn_of_stack_limit(const emu::Lane& lane, const emu::Site& call, std::size_t limit) {
  if (is_muted(lane)) return;
  const Place place = place_of(lane, call);
  count_finding({Kind::stack_overflow, report::Severity::warning, place}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    finding.message =
        fmt::format("recursion passes the stack limit of {} in {}", counted(limit, "byte"), name_of(activity));
    finding.locations.push_back(locate(place, Role::call, "", "call by " + name_of(lane)));
    add_activity(finding, activity);
    finding.why = fmt::format(
        "the locals of the calls so far take {}. A GPU cannot tell how deep a recursion will go, so each thread gets "
        "cudaLimitStackSize and no more.",
        counted(lane.recursion_bytes, "byte"));
    finding.hint = "raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, bytes) before the launch.";
  });
}

void report_past_vector_size(const UncheckedAccess& access, const emu::Object& object, std::uintptr_t vector,
                             std::uintptr_t elements_end) {
  report_fault(Kind::out_of_bounds, access, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} past a vector's size()", name_of(type_of(access)));
    finding.why = fmt::format(
        "{} holds {} of elements, and the range reaches byte {}. That is within its capacity, but "
        "those elements do not exist.",
        name_of_vector(object).empty() ? "the vector" : name_of(object), counted(elements_end - vector, "byte"),
        access.address + access.size - 1 - vector);
    finding.hint = "call resize() rather than reserve(), or shorten the range.";
  });
}

void report_outside_pool_block(const UncheckedAccess& access, const emu::Object& object) {
  report_fault(Kind::out_of_bounds, access, &object, [&](Finding& finding) {
    finding.message =
        fmt::format("{} of a pool's free memory, at byte {},", name_of(type_of(access)), access.address - object.begin);
    finding.why =
        "the pool's annotations say that these bytes are not handed out: the access overruns its block, or the block "
        "has been released.";
    finding.hint = "check the index against the block's size, and release the block after its last use.";
  });
}

void report_unusable_mapping(const UncheckedAccess& access, const emu::Object& reservation,
                             const PoisonedRange& range) {
  const auto report = [&](Kind kind, const char* memory, const char* why, const char* hint) {
    report_fault(kind, access, &reservation, [&](Finding& finding) {
      finding.message = fmt::format("{} of {}, at byte {} of a reservation,", name_of(type_of(access)), memory,
                                    std::max(access.address, range.begin) - reservation.begin);
      finding.why = why;
      finding.hint = hint;
    });
  };
  switch (range.kind) {
    case Poison::unmapped:
      return report(Kind::use_after_free, "unmapped memory",
                    "cuMemUnmap has taken the memory away from these addresses.",
                    "unmap the range after its last use.");
    case Poison::no_access:
      return report(Kind::out_of_bounds, "inaccessible memory",
                    "the memory is mapped, but no device has been given access to it.",
                    "call cuMemSetAccess after cuMemMap.");
    case Poison::read_only:
      return report(Kind::invalid_pointer, "read-only memory", "cuMemSetAccess has allowed only reading.",
                    "allow writing with CU_MEM_ACCESS_FLAGS_PROT_READWRITE.");
    default:
      return report(Kind::out_of_bounds, "addresses that were never mapped",
                    "reserved addresses have no memory behind them until cuMemMap covers them.",
                    "check the index against the mapped size, and map memory up to the end of each block.");
  }
}

void report_outside_local_memory(const UncheckedAccess& access) {
  report_fault(Kind::out_of_bounds, access, nullptr, [&](Finding& finding) {
    finding.message = fmt::format("out-of-bounds {} of a local variable", name_of(type_of(access)));
    finding.why = "the pointer belongs to one of the thread's locals, and the access lands outside all of them.";
    finding.hint = "check the index against the array's size.";
  });
}

void report_use_after_free(const UncheckedAccess& access, const emu::Object& object) {
  report_fault(Kind::use_after_free, access, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} of freed {}", name_of(type_of(access)),
                                  name_of_element(object, access.address, access.site.size));
    finding.why = "the pointer belongs to an allocation that has been freed.";
    finding.hint =
        "free the memory after its last use. A vector frees its storage when it grows or is destroyed, so take "
        "pointers and iterators afresh.";
    if (const std::optional<Explanation> stale = explain_stale_graph_address(access, object))
      std::tie(finding.why, finding.hint) = std::tie(stale->why, stale->hint);
  });
}

void report_misaligned(const UncheckedAccess& access, const emu::Object& object) {
  report_fault(Kind::misaligned, access, &object, [&](Finding& finding) {
    finding.message = fmt::format("misaligned {} at byte {} of {}", name_of(type_of(access)),
                                  access.address - object.begin, name_of(object));
    finding.why =
        fmt::format("the type needs an address that is a multiple of {}, and a GPU stops the kernel otherwise.",
                    access.site.alignment);
    finding.hint = "round the offset up, put the widest type first, or access the parts one by one.";
  });
}

void report_invalid_pointer(const UncheckedAccess& access, const emu::Object* object) {
  report_fault(Kind::invalid_pointer, access, object, [&](Finding& finding) {
    const std::string what = name_of(type_of(access));
    if (object != nullptr && access.activity.kind == Activity::Kind::host) {
      finding.message = fmt::format("{} of device memory", what);
      finding.why = "the host cannot dereference memory that lives on the device.";
      finding.hint =
          "copy it with cudaMemcpy, allocate it with cudaMallocManaged, or give Thrust a device policy or a "
          "device_ptr.";
    } else if (object != nullptr) {
      finding.message = fmt::format("{} of {}, which is read-only,", what, name_of(*object));
      finding.why = "device code cannot write constant memory.";
      const bool is_const = object->variable != nullptr && object->variable->literal;
      finding.hint = is_const ? "write to a copy that is not const."
                              : "use a __device__ variable, or set it from the host with cudaMemcpyToSymbol.";
    } else if (access.address + kNullRegionBytes < 2 * kNullRegionBytes) {
      finding.message = fmt::format("{} through a null pointer", what);
      finding.why = fmt::format("the address, {:#x}, is null or an offset from null.", access.address);
      finding.hint = "check that the pointer was set, and that its allocation succeeded.";
      if (const char* range = name_of_range(access)) {
        finding.why += fmt::format(" That is where an empty vector's iterators point, so {} may be one.", range);
        finding.hint = "resize() the vector first, since an algorithm adds no elements to it. If this is no vector, " +
                       finding.hint;
      }
    } else if (const Space space = emu::space_of_parents_pointer(access.address); space != Space::none) {
      const char* owner = space == Space::shared ? "block's shared" : "thread's local";
      finding.message = fmt::format("{} through a pointer to the launching {} memory,", what, owner);
      finding.why = "a child grid shares only global and constant memory with its parent.";
      finding.hint = "pass the data by value, or put it in global memory: from malloc or cudaMalloc, or __device__.";
    } else if (access.site.form == emu::SiteForm::captured_this) {
      finding.message = fmt::format("{} of a member through a captured `this` that points to host memory,", what);
      finding.why =
          "a lambda that names a member captures `this`, and not the member, even with [=]. The object is in no CUDA "
          "allocation.";
      finding.hint = "capture a copy of the object with [*this], or copy the members to locals and capture those.";
    } else {
      finding.message = fmt::format("{} through a pointer that the device cannot use", what);
      finding.why = fmt::format(
          "{:#x} is in no CUDA allocation. It is ordinary host memory, another thread's local or another "
          "block's shared memory, or no address at all.",
          access.address);
      finding.hint =
          "copy the data into memory from cudaMalloc, or allocate it with cudaMallocManaged or cudaMallocHost.";
    }
  });
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_bad_api_pointer(std::string_view api, const void* address, std::string_view explanation, const Site* site) {
  count_finding({.kind = Kind::invalid_pointer, .first = {site}}, [&](Finding& finding) {
    finding.message = fmt::format("{} is given a pointer that it cannot use", api);
    finding.locations.push_back(locate({site}, Role::call));
    if (const Object* object = find_object(address)) add_object(finding, *object);
    finding.why = explanation;
    finding.hint = "check the order of the arguments, the direction of the copy, and where each pointer was allocated.";
  });
}

}  // namespace warpsan::emu::hooks
