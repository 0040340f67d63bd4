#include "detectors/trace/recorder.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <mutex>

#include "detectors/trace/recording.h"
#include "emu/support/files.h"
#include "emu/support/usage_error.h"

namespace warpsan::trace {
namespace {

// A thread that crashed while it recorded will never let go.
constexpr std::chrono::seconds kPatience(5);

bool in_forked_child = false;

// Lets one thread at a time into the Recording. If writing the file fails, the recording stops and the run goes on.
class Recorder final : public detect::Observer {
 public:
  Recorder(std::string path, const TraceOptions& options, std::uint64_t seed)
      : path_(std::move(path)), recording_(path_, options, seed) {}

 private:
  template <typename Work>
  void record(Work work) {
    if (stopped_ || in_forked_child) return;
    const std::scoped_lock lock(mutex_);
    attempt(work);
  }

  template <typename Work>
  void attempt(Work work) {
    try {
      if (!stopped_) work(recording_);
    } catch (const DatabaseError& error) {
      stopped_ = true;
      write_all(STDERR_FILENO, fmt::format("warpsan: error: the trace '{}' ends here: {}\n", path_, error.what()));
    }
  }

  [[nodiscard]] bool follows_lanes() const override { return true; }

  void on_report(const report::Outcome& outcome) override {
    const std::unique_lock lock(mutex_, kPatience);
    if (lock) attempt([&](Recording& it) { it.finish(outcome); });
    stopped_ = true;
  }
  void on_finding(const report::Finding& finding) override {
    record([&](Recording& it) { it.sight(finding, __warpsan_current_lane); });
  }
  void on_call_begin(const detect::Call& call) override {
    record([&](Recording& it) { it.begin(call); });
  }
  void on_call_end(const detect::Call& call) override {
    record([&](Recording& it) { it.end(call); });
  }
  void on_begin(const emu::Operation& operation, const emu::Execution* execution) override {
    record([&](Recording& it) { it.begin(operation, execution); });
  }
  void on_end(const emu::Operation& operation) override {
    record([&](Recording& it) { it.end(operation); });
  }
  void on_release(const emu::Object& object) override {
    record([&](Recording& it) { it.release(object); });
  }
  void on_block_begin(emu::Block& block) override {
    record([&](Recording& it) { it.begin(block); });
  }
  void on_barrier(emu::Block& block, std::span<emu::Lane* const> waiting) override {
    record([&](Recording& it) { it.barrier(block, waiting); });
  }
  void on_warp_primitive(const emu::Lane* warp, std::uint32_t members) override {
    record([&](Recording& it) { it.warp_primitive(warp, members); });
  }
  void on_sync_step(emu::Lane& lane, const emu::SyncStep& step) override {
    record([&](Recording& it) { it.sync_step(lane, step); });
  }
  void on_failed_wait(emu::Lane& lane, const emu::SyncStep& step) override {
    record([&](Recording& it) { it.failed_wait(lane, step); });
  }
  void on_bulk_copy(emu::Lane& lane, const emu::BulkCopy& copy) override {
    record([&](Recording& it) { it.bulk_copy(lane, copy); });
  }
  void on_matrix_product(emu::Lane& lane, const emu::WarpProduct& product) override {
    record([&](Recording& it) { it.matrix_product(lane, product); });
  }
  void on_position(emu::Lane& lane, const emu::Site& site, emu::CodePoint /*point*/) override {
    if (site.kind == emu::SiteKind::other) record([&](Recording& it) { it.position(lane); });
  }
  void on_access(emu::Lane& lane, const emu::AccessEvent& access) override {
    record([&](Recording& it) { it.access(lane, access); });
  }
  void on_written(emu::Lane& /*lane*/) override {
    record([](Recording& it) { it.written(); });
  }
  void on_warp_operand(const emu::Site& site, emu::ValueType type) override {
    record([&](Recording& it) { it.warp_operand(site, type); });
  }
  void on_binding(emu::Lane& lane, const emu::Binding& binding) override {
    record([&](Recording& it) { it.binding(lane, binding); });
  }

  std::string path_;
  Recording recording_;
  std::timed_mutex mutex_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

std::unique_ptr<detect::Observer> make_recorder(const TraceOptions& options, std::uint64_t seed) {
  // An SQLite connection must not cross a fork.
  pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  const std::string path = expand_placeholders(options.file);
  try {
    return std::make_unique<Recorder>(path, options, seed);
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("cannot record '{}': {}", path, error.what()));
  }
}

}  // namespace warpsan::trace
