#include "detectors/memory/host_locals.h"

#include <unwind.h>

#include <algorithm>
#include <vector>

#include "detectors/memory/pageable_sources.h"

namespace warpsan::detect {
namespace {

struct HostLocal {
  HostRange range;
  std::uintptr_t frame;
  void* code;  // an address in its function
};

// Outermost frames first. Never freed, because the destructors of static objects have locals too.
std::vector<HostLocal>& host_locals() {
  static thread_local std::vector<HostLocal>* locals = nullptr;
  if (locals == nullptr) locals = new std::vector<HostLocal>();
  return *locals;
}

bool is_live(const HostLocal& local) {
  struct Search {
    const HostLocal& local;
    std::uintptr_t function;
    bool callee_holds_it = false, found = false;
  } search{local, reinterpret_cast<std::uintptr_t>(_Unwind_FindEnclosingFunction(local.code))};
  const auto visit = [](_Unwind_Context* context, void* argument) {
    Search& search = *static_cast<Search*>(argument);
    // The unwinder gives the frame's stack pointer, just below which lies its callee's return address.
    const std::uintptr_t stack_pointer = _Unwind_GetCFA(context);
    search.found = search.callee_holds_it && stack_pointer - sizeof(void*) == search.local.frame;
    search.callee_holds_it =
        _Unwind_GetRegionStart(context) == search.function && stack_pointer <= search.local.range.begin;
    return search.found ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

// Innermost first.
std::vector<HostFrame> present_frames() {
  std::vector<HostFrame> frames;
  const auto visit = [](_Unwind_Context* context, void* argument) {
    // The unwinder gives a caller's place in its code together with the end of its callee's frame.
    static_cast<std::vector<HostFrame>*>(argument)->push_back({_Unwind_GetCFA(context), _Unwind_GetIP(context)});
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &frames);
  for (HostFrame& frame : frames) frame.stack = frames.back().end;
  return frames;
}

}  // namespace

std::optional<HostFrame> frame_holding(std::uintptr_t address) {
  const std::vector<HostFrame> frames = present_frames();
  const auto found = std::ranges::upper_bound(frames, address, {}, &HostFrame::end);
  return found != frames.begin() && found != frames.end() ? std::optional(*found) : std::nullopt;
}

bool has_returned(const HostFrame& frame) {
  const std::vector<HostFrame> frames = present_frames();
  return !frames.empty() && frames.front().stack == frame.stack && std::ranges::none_of(frames, [&](HostFrame each) {
    return each.end == frame.end && each.return_address == frame.return_address;
  });
}

std::optional<HostRange> local_overrun_by(std::uintptr_t address, std::size_t bytes) {
  const auto is_overrun = [&](const HostLocal& local) {
    return local.range.contains(address) && bytes > local.range.begin + local.range.size - address && is_live(local);
  };
  const auto found = std::ranges::find_if(host_locals(), is_overrun);
  return found != host_locals().end() ? std::optional(found->range) : std::nullopt;
}

}  // namespace warpsan::detect

void __warpsan_on_host_local(const void* frame, const void* begin, std::size_t size) {
  using namespace warpsan::detect;
  const HostLocal added{{reinterpret_cast<std::uintptr_t>(begin), size},
                        reinterpret_cast<std::uintptr_t>(frame),
                        __builtin_return_address(0)};
  std::vector<HostLocal>& locals = host_locals();
  while (!locals.empty() && locals.back().frame < added.frame) locals.pop_back();

  const auto own =
      std::find_if(locals.rbegin(), locals.rend(), [&](const HostLocal& each) { return each.frame != added.frame; });
  const auto is_replaced = [&](const HostLocal& each) {
    return each.range.contains(added.range.begin) || added.range.contains(each.range.begin);
  };
  if (const auto ended = std::find_if(own.base(), locals.end(), is_replaced); size == 0 && ended != locals.end())
    check_end_of_pageable_sources(ended->range);
  locals.erase(std::remove_if(own.base(), locals.end(), is_replaced), locals.end());
  if (size != 0) locals.push_back(added);
}
