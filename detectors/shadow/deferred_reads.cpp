#include "detectors/shadow/deferred_reads.h"

#include <algorithm>
#include <mutex>

#include "detectors/shadow/definedness.h"
#include "detectors/shadow/limits.h"
#include "detectors/shadow/shadow.h"

namespace warpsan::detect {
namespace {

// A block looks through its objects one by one.
constexpr std::size_t kMostObjectsOfBlock = 32;

struct AllLogs {
  SpinLock lock;
  std::vector<const emu::Object*> objects;  // those that have logs, or for which they are futile
  // As DeferredReads::last_writer, for the launches that may have written any object, or any variable.
  Time last_writer_of_everything, last_writer_of_variables;
  // Adding up the logs takes time, so it waits until there are half as many again.
  std::size_t logs_counted = 0, logs_since_count = 0;
  // It changes whenever a launch gets the device, since logs may have gone by then.
  std::atomic<std::uint64_t> generation = 1;
};

AllLogs& all_logs() { return immortal<AllLogs>(); }

DeferredReads& deferred_reads_of(const emu::Object& object) { return shadow_of(object)->deferred_reads; }

void raise_last_writer(const emu::Object& object, Time first_time) {
  std::atomic<Time>& last = deferred_reads_of(object).last_writer;
  for (Time seen = last; seen < first_time && !last.compare_exchange_weak(seen, first_time);) {
  }
}

// The next four need the lock.
void record_logs(DeferredReads& reads) {
  for (const auto& log : std::exchange(reads.logs, {})) log->record();
  reads.has_logs = false;
  reads.checked = {};
}

void record_logs_unless_before(DeferredReads& reads, const Activity& writer, const VectorClock& clock) {
  const bool follows_checked = clock.at(reads.checked.timeline) >= reads.checked.sequence;
  const auto unchecked = std::span(reads.logs).subspan(follows_checked ? reads.checked.logs : 0);
  if (!std::ranges::all_of(unchecked, [&](const auto& log) { return log->happens_before(clock); }))
    return record_logs(reads);
  // A host thread's clock grows within one activity.
  if (writer.kind != Activity::Kind::host) reads.checked = {reads.logs.size(), writer.timeline, writer.sequence};
}

void record_logs_if_too_long() {
  if (all_logs().logs_since_count <= all_logs().logs_counted / 2) return;
  std::size_t bytes = 0, count = 0;
  for (const emu::Object* object : all_logs().objects) {
    for (const auto& log : deferred_reads_of(*object).logs) bytes += log->bytes();
    count += deferred_reads_of(*object).logs.size();
  }
  const bool is_too_much = bytes > shadow_limits.most_log_bytes || count > shadow_limits.most_logs;
  all_logs().logs_counted = is_too_much ? 0 : count;
  all_logs().logs_since_count = 0;
  if (!is_too_much) return;
  for (const emu::Object* object : all_logs().objects) {
    deferred_reads_of(*object).is_futile = true;
    record_logs(deferred_reads_of(*object));
  }
}

bool can_defer(const emu::Object& object, const OperationState& launch) {
  const DeferredReads& reads = deferred_reads_of(object);
  const bool is_variable = object.family == emu::Family::variable;
  const Time last_writer = std::max({reads.last_writer.load(), all_logs().last_writer_of_everything,
                                     is_variable ? all_logs().last_writer_of_variables : Time{}});
  const bool follows_writers = last_writer == Time{} || launch.watermark >= epoch_at(launch.activity->first_tick) ||
                               epoch_at(first_tick_from(last_writer)) < launch.watermark;
  const bool is_hosts_too = object.space != Space::global && object.space != Space::constant;
  return !launch.writable.contains(object) && follows_writers && !reads.is_futile &&
         (!is_hosts_too || launch.host_is_waiting) && object.family != emu::Family::device_heap &&
         object.size <= UINT32_MAX;
}

// Null if the launch's reads of the object cannot be deferred.
ReadLog* new_log(const emu::Object& object, const OperationState& launch) {
  const std::scoped_lock guard(all_logs().lock);
  if (!can_defer(object, launch)) return nullptr;
  DeferredReads& reads = deferred_reads_of(object);
  if (!std::exchange(reads.is_listed, true)) all_logs().objects.push_back(&object);
  reads.has_logs = true;

  ++all_logs().logs_since_count;
  return reads.logs.emplace_back(std::make_unique<ReadLog>(object, launch)).get();
}

}  // namespace

void BlockReadLogs::refresh() {
  if (std::exchange(generation_, all_logs().generation) == all_logs().generation) return;
  objects_.clear();
  close_sites();
}

void BlockReadLogs::close_sites() {
  for (SiteState* site : open_sites_) *site = {};
  open_sites_.clear();
}

bool BlockReadLogs::open(SiteState& site, const WarpAccess& read) {
  auto known = std::ranges::find(objects_, &read.object, &ObjectState::object);
  if (known == objects_.end()) {
    if (objects_.size() == kMostObjectsOfBlock) return false;
    known = objects_.insert(known, {&read.object, new_log(read.object, *read.state.operation)});
  }
  if (known->log == nullptr) return false;
  if (read.end > known->limit && !known->is_at_undefined_byte) {
    known->limit = defined_prefix(read.object, read.end);
    known->is_at_undefined_byte = known->limit < read.end;
  }
  if (read.end > known->limit) return false;

  if (!known->log->has_room()) {
    close_sites();
    known->log->make_room();
  }
  if (site.site == nullptr) open_sites_.push_back(&site);
  if (site.site != &read.site || site.object != &read.object)
    site = {&read.site, &read.object, 0, known->log, &no_run_, &no_run_};
  site.limit = known->limit;
  return true;
}

void prepare_logs_for(OperationState& launch) {
  AllLogs& all = all_logs();
  const Time first_time = launch.activity->first_time;
  const WritableObjects& writable = launch.writable;
  const std::scoped_lock guard(all.lock);
  ++all.generation;
  if (writable.has_everything) all.last_writer_of_everything = std::max(all.last_writer_of_everything, first_time);
  if (writable.has_variables) all.last_writer_of_variables = std::max(all.last_writer_of_variables, first_time);
  for (const emu::Object* object : writable.objects) {
    if (!object->freed && object->shadow != nullptr) raise_last_writer(*object, first_time);
  }
  const bool is_open = writable.has_everything || writable.has_variables;
  for (const emu::Object* object :
       is_open ? std::span(all.objects) : std::span(launch.writable.objects.data(), writable.objects.size())) {
    if (!object->freed && object->shadow != nullptr && writable.contains(*object))
      record_logs_unless_before(deferred_reads_of(*object), *launch.activity, launch.happened_before.clock);
  }
  record_logs_if_too_long();
}

void prepare_logs_for_write(const emu::Object& object, const Activity& writer, const VectorClock& clock) {
  raise_last_writer(object, writer.first_time);
  if (!deferred_reads_of(object).has_logs) return;
  const std::scoped_lock guard(all_logs().lock);
  record_logs_unless_before(deferred_reads_of(object), writer, clock);
}

void drop_logs_before(const VectorClock& clock) {
  const std::scoped_lock guard(all_logs().lock);
  all_logs().logs_counted = 0;
  std::erase_if(all_logs().objects, [&](const emu::Object* object) {
    DeferredReads& reads = deferred_reads_of(*object);
    std::erase_if(reads.logs, [&](const auto& log) { return log->happens_before(clock); });
    reads.checked = {};
    reads.is_futile = false;
    reads.has_logs = reads.is_listed = !reads.logs.empty();
    return !reads.is_listed;
  });
}

void record_all_logs() {
  const std::scoped_lock guard(all_logs().lock);
  for (const emu::Object* object : all_logs().objects) record_logs(deferred_reads_of(*object));
}

void drop_logs_of(const emu::Object& object) {
  if (!deferred_reads_of(object).is_listed) return;
  const std::scoped_lock guard(all_logs().lock);
  std::erase(all_logs().objects, &object);
}

}  // namespace warpsan::detect
