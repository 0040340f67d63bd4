extern __device__ int total;
extern __constant__ int scale;

__global__ void add_in_another_file() { total += scale; }
