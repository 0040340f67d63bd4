#include "detectors/trace/recorder.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <mutex>

#include "detectors/session/exit_handlers.h"
#include "detectors/session/run.h"
#include "detectors/trace/recording.h"
#include "emu/abi/exit_status.h"
#include "emu/support/files.h"

namespace warpsan::trace {
namespace {

// A thread that crashed while it recorded will never let go.
constexpr std::chrono::seconds kPatience(5);

// Takes turns at the recording, and gives it up, but not the run, if the file fails.
class Recorder final : public emu::Listener {
 public:
  Recorder(std::string path, const session::Options& options)
      : path_(std::move(path)), recording_(path_, options.trace, options.seed) {}

  template <typename Work>
  void record(Work work) {
    if (stopped_) return;
    const std::scoped_lock lock(mutex_);
    attempt(work);
  }

  void finish(const report::Outcome& outcome) {
    const std::unique_lock lock(mutex_, kPatience);
    if (lock) attempt([&](Recording& it) { it.finish(outcome); });
    stop();
  }

  void stop() { stopped_ = true; }

 private:
  template <typename Work>
  void attempt(Work work) {
    try {
      if (!stopped_) work(recording_);
    } catch (const DatabaseError& error) {
      stop();
      write_all(STDERR_FILENO, fmt::format("warpsan: error: the trace '{}' ends here: {}\n", path_, error.what()));
    }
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

Recorder* recorder = nullptr;  // never destroyed: the report comes after every destructor

}  // namespace

void start_recording(const session::Options& options) {
  if (options.trace.file.empty()) return;
  const std::string path = expand_placeholders(options.trace.file);
  try {
    emu::listener = recorder = new Recorder(path, options);
  } catch (const std::runtime_error& error) {
    write_all(STDERR_FILENO, fmt::format("warpsan: error: cannot record '{}': {}\n", path, error.what()));
    session::exit_silently(exit_status::kUsage);
  }
  session::on_published([](const report::Outcome& outcome) { recorder->finish(outcome); });
  // An SQLite connection must not cross a fork.
  pthread_atfork(nullptr, nullptr, [] { recorder->stop(); });
}

void on_call_begin(const detect::Call& call) {
  if (recorder != nullptr) recorder->record([&](Recording& it) { it.begin(call); });
}

void on_call_end(const detect::Call& call) {
  if (recorder != nullptr) recorder->record([&](Recording& it) { it.end(call); });
}

}  // namespace warpsan::trace
