// Kernels that only another file's device code launches.
__global__ void append_elsewhere(int* number, int digit) { *number = *number * 10 + digit; }

// The other file has a kernel of this name too.
static __global__ void append(int* number, int) { *number = *number * 10 + 9; }

__device__ void launch_elsewhere(int* number) { append<<<1, 1>>>(number, 0); }
