__global__ void store(int* word) { *word = 1; }

void start_storing(int* word) { store<<<1, 1>>>(word); }
