// Frees the shadows of objects that device code has freed, as soon as that is safe.
//
// In a faulty program another worker may be in the middle of an access to the object. So its shadow is only *retired*,
// and freed once every worker has been seen between two accesses: each later access finds the object freed, and does
// not look at its shadow. This is quiescent-state-based reclamation, as in RCU.
#pragma once

#include <memory>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

// For a worker that is between two accesses, once the object is marked as freed.
void retire_shadow(std::unique_ptr<Shadow> shadow);

// The calling worker is between two accesses, and is about to make more.
void note_worker_quiescent();
// The calling worker makes no access until it is next noted as quiescent.
void note_worker_idle();

// Call it only while no kernel is running.
void destroy_retired_shadows();

}  // namespace warpsan::detect
