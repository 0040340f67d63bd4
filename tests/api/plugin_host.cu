// Resets the device after it has closed a library that has device variables.
#include <dlfcn.h>

__global__ void nothing() {}

int main(int, char** argv) {
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(argv[1], RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "run_plugin"))();
    dlclose(library);
    cudaDeviceReset();
    nothing<<<1, 1>>>();
  }
}
