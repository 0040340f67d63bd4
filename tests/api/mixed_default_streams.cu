// Stream 0 means what the calling translation unit was built for.
void clear_in_per_thread_stream(int* cell);

__global__ void set(int* cell) {
  *cell = 1;  // fault: race
}

int main(int argc, char**) {
  int* cell;
  cudaStream_t stream;
  cudaMalloc(&cell, sizeof(int));
  cudaStreamCreate(&stream);
  clear_in_per_thread_stream(cell);
  set < < < 1, 1, 0, argc > 1 ? nullptr : stream >>> (cell);
}
