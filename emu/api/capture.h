// Stream capture: a capturing stream adds nodes to a graph instead of queueing work.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

struct Action;
struct Event;

void capture_work(Stream& stream, emu::Work work);
void capture_action(Stream& stream, Action action);
// Makes the stream wait for the event, when either is part of a capture.
void capture_wait(Stream& stream, const Event& event);
// For a call that is failing. Does nothing unless the stream is capturing.
void spoil_capture_of(const Stream& stream);

// Each of these fails, and spoils the captures concerned, if the call being made is one that a capture cannot allow.
void forbid_wait_in_capture(const Stream& stream);
void forbid_in_capturing_stream(const Stream& stream);  // for work that no kind of node can hold
void forbid_captured_event(const Event& event);
void forbid_device_wait_in_capture(int device);
void forbid_legacy_stream_in_capture(int device);
void forbid_unsafe_call_in_capture();  // such as cudaMalloc, whose effect a graph would not repeat

}  // namespace warpsan::api
