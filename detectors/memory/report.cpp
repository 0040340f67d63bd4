#include "detectors/memory/report.h"

#include "detectors/findings/words.h"
#include "emu/core/events/hooks.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

using report::Finding;
using report::Kind;

namespace {

constexpr std::uintptr_t kNullRegionBytes = std::uintptr_t{1} << 24;

AccessClass type_of(const Attempt& attempt) { return {attempt.site.kind, attempt.site.scope}; }

// `describe` fills in the message, the reason and the hint.
template <class Describe>
void report_fault(Kind kind, const Attempt& attempt, const emu::Object* object, const Describe& describe) {
  if (attempt.lane != nullptr ? is_muted(*attempt.lane) : attempt.activity.muted) return;
  const Place place = place_in(attempt.activity, &attempt.site);
  count_finding({.kind = kind, .first = place}, [&](Finding& finding) {
    const std::string who =
        attempt.lane != nullptr ? name_of(*attempt.lane) : name_of(Party(stamp_at(attempt.activity.first_tick)));
    const std::string label = fmt::format("{}-byte {} by {}", attempt.size, name_of(type_of(attempt)), who);
    finding.locations.push_back(locate(place, role_of(type_of(attempt)), "", label));
    if (object != nullptr) add_object(finding, *object);
    add_activity(finding, attempt.activity);
    describe(finding);
    finding.message += " in " + name_of(attempt.activity);
  });
}

std::string position_outside(const Attempt& attempt, const emu::Object& object) {
  const std::uintptr_t end = object.begin + object.size;
  if (attempt.address < object.begin)
    return fmt::format("starts {} before the start of", counted(object.begin - attempt.address, "byte"));
  if (attempt.address == end) return "starts just past the end of";
  if (attempt.address > end) return fmt::format("starts {} past the end of", counted(attempt.address - end, "byte"));
  return fmt::format("runs {} past the end of", counted(attempt.size - (end - attempt.address), "byte"));
}

void describe_unwritten_read(Finding& finding, const emu::Lane& lane, const emu::Site& load,
                             const UndefinedSource& source) {
  finding.message =
      fmt::format("use of {}, which nothing has written, in {}",
                  name_of_element(*source.object, source.address, load.size), name_of(*watch_of(lane).activity));
  const AccessClass type{load.kind, load.scope};
  finding.locations.insert(finding.locations.begin(),
                           locate(place_of(lane, load), role_of(type), "",
                                  fmt::format("{} by {}", name_of(type), name_of(Party(source.stamp)))));
  add_object(finding, *source.object);
  const bool shared = source.object->space == Space::shared;
  finding.why =
      shared
          ? "shared memory starts with whatever an earlier block left there."
          : "an allocation starts with whatever was there before, and copying unwritten bytes leaves them unwritten.";
  finding.hint =
      shared ? "write every element that is read, also for threads beyond the data's end, and pass a barrier."
             : "initialise it first, with cudaMemset, a copy or a kernel, and check that the size covers this element.";
}

void describe_absent_shuffle(Finding& finding, const emu::Lane& lane, const emu::Site& shuffle,
                             const UndefinedSource& source) {
  finding.message = fmt::format("use of a value shuffled from lane {}, which takes no part, in {}", source.address,
                                name_of(*watch_of(lane).activity));
  finding.locations.insert(finding.locations.begin(), locate(place_of(lane, shuffle), Role::shuffle, "",
                                                             "shuffle by " + name_of(Party(source.stamp))));
  finding.why =
      "the source lane has exited, does not exist or is not in the mask, so the shuffle's result is undefined.";
  finding.hint =
      "keep every lane in the shuffle and give the idle ones a neutral value, or ignore the result when the source "
      "lane is idle.";
}

const char* deallocator_for(emu::Family family) {
  switch (family) {
    case emu::Family::device: return "cudaFree";
    case emu::Family::host: return "cudaFreeHost";
    case emu::Family::registered: return "cudaHostUnregister";
    case emu::Family::device_heap: return "free or delete in device code";
    default: return nullptr;
  }
}

Explanation explain_bad_free(std::uintptr_t address, const emu::Object* object) {
  if (object == nullptr) return {"no CUDA allocation is at this address.", "free host memory with free or delete."};
  if (object->freed) return {"the memory has already been freed.", "free it once, and clear the pointer."};
  if (deallocator_for(object->family) == nullptr)
    return {fmt::format("this is {}, which cannot be freed.", name_of(*object)), "remove the call."};
  if (address != object->begin) {
    return {fmt::format("the pointer is at offset {} of its allocation, not at the start.",
                        static_cast<std::int64_t>(address - object->begin)),
            "pass the pointer that the allocator returned."};
  }
  return {fmt::format("the memory came from {}.", object->allocator),
          fmt::format("release it with {}.", deallocator_for(object->family))};
}

}  // namespace

void report_out_of_bounds(const Attempt& attempt, const emu::Object& object) {
  report_fault(Kind::out_of_bounds, attempt, &object, [&](Finding& finding) {
    const std::string what =
        attempt.site.size != 0 ? name_of_element(object, attempt.address, attempt.size) : name_of(object);
    finding.message = fmt::format("out-of-bounds {} of {}", name_of(type_of(attempt)), what);
    finding.why = fmt::format("the access {} the {} that its pointer belongs to.", position_outside(attempt, object),
                              counted(object.size, "byte"));
    if (object.space == Space::shared && object.variable->size == 0) {
      finding.hint = "dynamic shared memory has the size that the launch's third argument gives it, in bytes.";
    } else if (attempt.activity.kind == Activity::Kind::launch) {
      finding.hint = "check the index against the size, also for the spare threads of the last block.";
    } else {
      finding.hint = "check the length and the indices against the size that was allocated.";
    }
  });
}

void report_past_vector_size(const Attempt& attempt, const emu::Object& object, std::uintptr_t vector,
                             std::uintptr_t elements_end) {
  report_fault(Kind::out_of_bounds, attempt, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} past a vector's size()", name_of(type_of(attempt)));
    finding.why = fmt::format(
        "the vector holds {} of elements, and the range reaches byte {}. That is within its capacity, but "
        "those elements do not exist.",
        counted(elements_end - vector, "byte"), attempt.address + attempt.size - 1 - vector);
    finding.hint = "call resize() rather than reserve(), or shorten the range.";
  });
}

void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound) {
  count_finding({.kind = Kind::out_of_bounds, .first = {call.site}, .variant = role + 1}, [&](Finding& finding) {
    const bool past = offset >= bound;
    const char* owner = call.internal ? "a vector's constructor or member" : call.contract->algorithm;
    finding.message = fmt::format("{} {} in {}", call.contract->roles[role].name,
                                  past ? "passes a vector's size()" : "starts before its vector", owner);
    finding.kernel = call.contract->algorithm;
    finding.locations.push_back(locate({call.site}, Role::call));
    finding.why =
        past ? fmt::format("the range reaches offset {} from its iterator, but the vector has only {} from there on.",
                           offset, counted(std::max(bound, 0LL), "element"))
             : fmt::format("the range reaches offset {} from its iterator, but the vector starts at offset {}.", offset,
                           bound);
    finding.hint = past ? "resize() the vector first, or shorten the range. reserve() adds no elements."
                        : "check the indices against the vector's bounds.";
  });
}

void report_outside_pool_block(const Attempt& attempt, const emu::Object& object) {
  report_fault(Kind::out_of_bounds, attempt, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} of a pool's free memory, at byte {},", name_of(type_of(attempt)),
                                  attempt.address - object.begin);
    finding.why =
        "the pool's annotations say that these bytes are not handed out: the access overruns its block, or the block "
        "has been released.";
    finding.hint = "check the index against the block's size, and release the block after its last use.";
  });
}

void report_outside_local_memory(const Attempt& attempt) {
  report_fault(Kind::out_of_bounds, attempt, nullptr, [&](Finding& finding) {
    finding.message = fmt::format("out-of-bounds {} of a local variable", name_of(type_of(attempt)));
    finding.why = "the pointer belongs to one of the thread's locals, and the access lands outside all of them.";
    finding.hint = "check the index against the array's size.";
  });
}

void report_use_after_free(const Attempt& attempt, const emu::Object& object) {
  report_fault(Kind::use_after_free, attempt, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} of freed {}", name_of(type_of(attempt)),
                                  name_of_element(object, attempt.address, attempt.site.size));
    finding.why = "the pointer belongs to an allocation that has been freed.";
    finding.hint =
        "free the memory after its last use. A vector frees its storage when it grows or is destroyed, so take "
        "pointers and iterators afresh.";
  });
}

void report_misaligned(const Attempt& attempt, const emu::Object& object) {
  report_fault(Kind::misaligned, attempt, &object, [&](Finding& finding) {
    finding.message = fmt::format("misaligned {} at byte {} of {}", name_of(type_of(attempt)),
                                  attempt.address - object.begin, name_of(object));
    finding.why =
        fmt::format("the type needs an address that is a multiple of {}, and a GPU stops the kernel otherwise.",
                    attempt.site.alignment);
    finding.hint = "round the offset up, put the widest type first, or access the parts one by one.";
  });
}

void report_invalid_pointer(const Attempt& attempt, const emu::Object* object) {
  report_fault(Kind::invalid_pointer, attempt, object, [&](Finding& finding) {
    const std::string access = name_of(type_of(attempt));
    if (object != nullptr && attempt.activity.kind == Activity::Kind::host) {
      finding.message = fmt::format("{} of device memory", access);
      finding.why = "the host cannot dereference memory that lives on the device.";
      finding.hint =
          "copy it with cudaMemcpy, allocate it with cudaMallocManaged, or give Thrust a device policy or a "
          "device_ptr.";
    } else if (object != nullptr) {
      finding.message = fmt::format("{} of {}, which is read-only,", access, name_of(*object));
      finding.why = "device code cannot write constant memory.";
      finding.hint = "use a __device__ variable, or set it from the host with cudaMemcpyToSymbol.";
    } else if (attempt.address + kNullRegionBytes < 2 * kNullRegionBytes) {
      finding.message = fmt::format("{} through a null pointer", access);
      finding.why = fmt::format("the address, {:#x}, is null or an offset from null.", attempt.address);
      finding.hint = "check that the pointer was set, and that its allocation succeeded.";
    } else {
      finding.message = fmt::format("{} through a pointer that the device cannot use", access);
      finding.why = fmt::format(
          "{:#x} is in no CUDA allocation. It is ordinary host memory, another thread's local or another "
          "block's shared memory, or no address at all.",
          attempt.address);
      finding.hint =
          "copy the data into memory from cudaMalloc, or allocate it with cudaMallocManaged or cudaMallocHost.";
    }
  });
}

void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin) {
  if (is_muted(lane)) return;
  const BlockWatch& watch = watch_of(lane);
  const std::uint32_t id = origin >> 8;
  const emu::Site& source = emu::site_by_id(lane.block->execution->launch.kernel, id);
  const bool shuffle = source.kind == emu::SiteKind::other;
  count_finding({.kind = shuffle ? Kind::warp_mask : Kind::uninitialized_read, .first = place_of(lane, source)},
                [&](Finding& finding) {
                  if (line_of(place_of(lane, use)) != line_of(place_of(lane, source)))
                    finding.locations.push_back(locate(place_of(lane, use), Role::use, "the value is used here"));
                  (shuffle ? describe_absent_shuffle : describe_unwritten_read)(finding, lane, source,
                                                                                watch.undefined_source(lane, id));
                  add_activity(finding, *watch.activity);
                });
}

void report_leaks() {
  emu::for_each_live_object([](const emu::Object& object) {
    if (deallocator_for(object.family) == nullptr) return;
    count_finding({Kind::leak, report::Severity::warning, {object.allocated_at}}, [&](Finding& finding) {
      finding.message = fmt::format("{} from {} never freed", counted(object.size, "byte"), object.allocator);
      finding.locations.push_back(locate({object.allocated_at}, Role::leak));
      finding.hint = fmt::format("release the memory with {}.", deallocator_for(object.family));
    });
  });
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_bad_free(const void* address, const Object* object, const char* deallocator, const Site* site) {
  const Lane* lane = __warpsan_current_lane;
  if (lane != nullptr && is_muted(*lane)) return;
  const Place place = lane != nullptr ? place_of(*lane, *site) : Place{site};
  count_finding({.kind = Kind::invalid_free, .first = place}, [&](Finding& finding) {
    const bool again = object != nullptr && object->freed;
    finding.message = fmt::format("{} by {}", again ? "double free" : "invalid free", deallocator);
    finding.locations.push_back(locate(place, Role::call, "", lane != nullptr ? name_of(*lane) : ""));
    if (object != nullptr) add_object(finding, *object);
    if (lane != nullptr) add_activity(finding, *watch_of(*lane).activity);
    Explanation explanation = explain_bad_free(reinterpret_cast<std::uintptr_t>(address), object);
    finding.why = std::move(explanation.why);
    finding.hint = std::move(explanation.hint);
  });
}

void on_bad_api_pointer(std::string_view api, const void* address, std::string_view explanation, const Site* site) {
  count_finding({.kind = Kind::invalid_pointer, .first = {site}}, [&](Finding& finding) {
    finding.message = fmt::format("{} is given a pointer that it cannot use", api);
    finding.locations.push_back(locate({site}, Role::call));
    if (const Object* object = find_object(address)) add_object(finding, *object);
    finding.why = explanation;
    finding.hint = "check the order of the arguments, the direction of the copy, and where each pointer was allocated.";
  });
}

void on_unread_error(std::string_view api, std::string_view error, std::string_view explanation, const Site* site) {
  count_finding({Kind::api_error, report::Severity::warning, {site}, {}, std::hash<std::string_view>()(error)},
                [&](Finding& finding) {
                  finding.message = fmt::format("{} failed with {}, and the program never looks", api, error);
                  finding.locations.push_back(locate({site}, Role::call));
                  finding.why = explanation;
                  finding.hint = "check each call's result, and call cudaGetLastError() after each launch.";
                  finding.details["error"] = error;
                });
}

}  // namespace warpsan::emu::hooks
