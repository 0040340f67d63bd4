// An observer of the whole run: of the engine's events (emu/core/events/observer.h), and of the detectors' below.
#pragma once

#include <memory>
#include <vector>

#include "detectors/report/outcome.h"
#include "emu/core/events/observer.h"

namespace warpsan::detect {

struct Call;

class Observer : public emu::Observer {
 public:
  // Around each outermost Thrust call, on its host thread.
  virtual void on_call_begin(const Call& /*call*/) {}
  virtual void on_call_end(const Call& /*call*/) {}
  // The first occurrence of a finding, on the guilty lane if there is one.
  virtual void on_finding(const report::Finding& /*finding*/) {}
  // The program is exiting normally, and the device is idle. It is the last chance to add findings.
  virtual void on_exit() {}
  // The run has ended, in whatever way, and this is about to be published. Kernels may still be running.
  virtual void on_report(const report::Outcome& /*outcome*/) {}
};

// Never destroyed, nor are the observers: the report comes after every destructor.
[[clang::no_destroy]] inline constinit std::vector<Observer*> observers;

// Only before the first operation, while there is one thread.
inline void add_observer(std::unique_ptr<Observer> observer) {
  emu::add_observer(*observer);
  observers.push_back(observer.release());
}

}  // namespace warpsan::detect
