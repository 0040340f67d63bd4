// The instructions of thread block clusters.
#pragma once

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// barrier.cluster, mapa and getctarank.
void use_cluster_barrier(Emitter& e);
void map_to_block(Emitter& e);
void get_block_rank(Emitter& e);

}  // namespace warpsan::ptx
