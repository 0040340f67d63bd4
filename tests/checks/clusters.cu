// Faults between the blocks of a cluster, and what their reports say.
#include <string_view>

#include "hopper.cuh"

namespace {

#define KERNEL __global__ __cluster_dims__(2) void

__device__ unsigned rank() { return __clusterRelativeBlockRank(); }
template <class T>
__device__ T& at_peer(T& variable) {
  return *static_cast<T*>(__cluster_map_shared_rank(&variable, rank() ^ 1));
}

KERNEL before_the_start(bool fixed) {
  __shared__ int word;
  if (fixed) CLUSTER_SYNC();
  if (rank() == 0) at_peer(word) = 1;  // error: use-after-free, says: may not have started
  CLUSTER_SYNC();
}

KERNEL after_the_exit(int* out, bool fixed) {
  __shared__ int word;
  word = 1;
  CLUSTER_SYNC();
  if (rank() == 0) *out = at_peer(word);  // error: use-after-free, says: end the kernel with cluster.sync
  if (fixed) CLUSTER_SYNC();
}

KERNEL relaxed_arrival(int* out, bool fixed) {
  __shared__ int word;
  word = 1;
  if (fixed) PTX("fence.acq_rel.cluster");
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait");
  if (rank() == 0) *out = at_peer(word);  // error: race, says: arrival there is relaxed
  CLUSTER_SYNC();
}

KERNEL arrival_of_block_scope(int* out, bool fixed) {
  __shared__ int word;
  __shared__ Mbarrier full;
  INIT(&full, 1);
  CLUSTER_SYNC();
  if (rank() == 0) {
    at_peer(word) = 1;
    if (fixed) ARRIVE(".release.cluster", in_block(&full, 1));
    if (!fixed) ARRIVE("", in_block(&full, 1));
  } else {
    WAIT(".acquire.cluster", &full, 0);
    *out = word;  // error: race, says: has block scope
  }
  CLUSTER_SYNC();
}

// To hand memory back, block scope is enough: the read has its value.
KERNEL handing_back(int* out) {
  __shared__ int word;
  __shared__ Mbarrier empty;
  word = 1;
  INIT(&empty, 1);
  CLUSTER_SYNC();
  if (rank() == 0) {
    *out = at_peer(word);
    ARRIVE("", in_block(&empty, 1));
  } else {
    WAIT("", &empty, 0);
    word = 2;
  }
}

KERNEL unpublished_mbarrier(bool fixed) {
  __shared__ Mbarrier barrier;
  INIT(&barrier, 2);
  if (fixed) PTX("fence.mbarrier_init.release.cluster");
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait");
  ARRIVE("", in_block(&barrier, rank() ^ 1));  // error: race, says: fence.mbarrier_init
  CLUSTER_SYNC();
}

// Cluster scope covers a cluster's blocks, and no others.
KERNEL two_clusters(int* totals, bool fixed) {
  int* total = totals + (fixed ? __clusterIdx().x : 0);
  asm volatile("red.relaxed.cluster.add.s32 [%0], 1;" ::"l"(total) : "memory");  // error: race, says: scope
}

KERNEL asynchronous_store(int* out, bool fixed) {
  __shared__ int word;
  __shared__ Mbarrier full;
  INIT(&full, 1);
  CLUSTER_SYNC();
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], 7, [%1];" ::"r"(in_block(&word, rank() ^ 1)),
               "r"(in_block(&full, rank() ^ 1))
               : "memory");
  ARRIVE_EXPECTING(&full, sizeof word);
  CLUSTER_SYNC();
  if (fixed) WAIT("", &full, 0);
  out[rank()] = word;  // error: race, says: asynchronous store ends with phase 0 .* 'full'
  WAIT("", &full, 0);
  CLUSTER_SYNC();
}

KERNEL beyond_a_peers_array(int* out, int index) {
  __shared__ int words[4];
  for (int& word : words) word = 1;
  CLUSTER_SYNC();
  out[rank()] = at_peer(words)[index];  // error: out-of-bounds, says: 'words'
  CLUSTER_SYNC();
}

// Only the threads of one role reach the barrier. The others wait for them.
KERNEL absent_warp(bool fixed) {
  if (fixed || threadIdx.x < 32) CLUSTER_SYNC();  // error: deadlock, says: of warp 1 in block .* have not arrived
  __syncthreads();
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = argc > 1 && std::string_view(argv[1]) == "fixed";
  int* out = zeros<int>(2);
  before_the_start<<<2, 1>>>(fixed);
  after_the_exit<<<2, 1>>>(out, fixed);
  relaxed_arrival<<<2, 1>>>(out, fixed);
  arrival_of_block_scope<<<2, 1>>>(out, fixed);
  handing_back<<<2, 1>>>(out);
  unpublished_mbarrier<<<2, 1>>>(fixed);
  two_clusters<<<4, 1>>>(out, fixed);
  asynchronous_store<<<2, 1>>>(out, fixed);
  beyond_a_peers_array<<<2, 1>>>(out, fixed ? 3 : 4);
  absent_warp<<<2, 64>>>(fixed);
  cudaDeviceSynchronize();
}
