// The detector of copies that leave an object of the host's own: out-of-bounds.
//
// THE RULE. Each side of a copy must lie within one object. On the host that is a block of the heap, a static variable
// or a local one. CUDA cannot see their bounds, so on a GPU the call succeeds and corrupts whatever comes next. Here it
// succeeds too, and goes only as far as the object does.
//
// WHAT IT MISSES
//   - A copy that lies wholly outside its object, and one of memory that has been freed.
//   - Overruns inside a block: a std::vector's spare capacity, or the pieces that the program's own allocator cuts.
//   - Locals of code that warpsan did not compile or of another thread, thread-local variables, and the static
//     variables of a file that has been stripped.
#include <algorithm>

#include "detectors/findings/host_callers.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/heap_blocks.h"
#include "detectors/memory/host_locals.h"
#include "emu/core/events/hooks.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

struct HostObject {
  HostRange range;
  std::optional<HostSymbol> symbol;  // of a static variable
  bool is_local = false;
};

bool is_within(const HostRange& object, std::uintptr_t address, std::size_t bytes) {
  return address - object.begin <= object.size && bytes <= object.size - (address - object.begin);
}

// The object that the range starts in and leaves, or else a block of the heap that it only ends in.
std::optional<HostObject> object_left_by(std::uintptr_t address, std::size_t bytes) {
  std::optional<HostObject> object;
  if (const auto block = heap_block_at(address)) {
    object = {*block};
  } else if (const auto local = local_overrun_by(address, bytes)) {
    object = {.range = *local, .is_local = true};
  } else if (const auto symbol = host_symbol_at(address)) {
    object = {{symbol->begin, symbol->size}, symbol};
  } else if (const auto last = heap_block_at(address + bytes - 1); last && last->contains(address + bytes - 1)) {
    object = {*last};
  }
  return object && !is_within(object->range, address, bytes) ? object : std::nullopt;
}

void describe_overrun(Finding& finding, const HostObject& object, std::uintptr_t address, std::size_t bytes,
                      const char* verb) {
  const auto [begin, size] = object.range;
  std::string name = object.is_local ? "a local variable of the host" : "a block of the host's heap";
  if (object.symbol)
    name = fmt::format("host variable '{}'", finding.details["variable"] = plain_name_of(*object.symbol));
  finding.message = fmt::format("out-of-bounds {} of {}", verb, name);
  finding.details["space"] = "host";
  finding.details["object_bytes"] = std::to_string(size);
  if (address < begin) {
    finding.why = fmt::format("the range starts {} before a block of {}.", counted(begin - address, "byte"),
                              counted(size, "byte"));
    return;
  }
  finding.why = fmt::format("the range has {} and starts at byte {}, but the object has only {}.",
                            counted(bytes, "byte"), address - begin, counted(size, "byte"));
  finding.hint = "make the host's buffer as large as the copy, or shorten the copy. Both sizes count bytes.";
}

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

std::size_t on_host_range(const char* api, const void* start, std::size_t bytes, OperandUse use, const Site* site) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::optional<HostObject> object = bytes != 0 ? object_left_by(address, bytes) : std::nullopt;
  if (!object) return bytes;

  const std::shared_ptr<Call>& call = HostThread::current().call;
  if (call != nullptr && !call->internal) api = call->contract->algorithm;
  count_finding({.kind = Kind::out_of_bounds, .first = {site}, .variant = static_cast<std::uint64_t>(use)},
                [&](Finding& finding) {
                  const bool writes = use == OperandUse::write;
                  const char* verb = writes ? "write" : "read";
                  describe_overrun(finding, *object, address, bytes, verb);
                  finding.message += fmt::format(" in {}", api);
                  finding.locations.push_back(locate({site}, writes ? Role::write : Role::read, "",
                                                     fmt::format("{}-byte {} by {}", bytes, verb, api)));
                });
  return object->range.contains(address) ? object->range.begin + object->range.size - address : 0;
}

}  // namespace warpsan::emu::hooks
