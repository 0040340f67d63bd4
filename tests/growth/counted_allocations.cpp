// Counts the process's calls of operator new, warpsan's included, as a measure of work that needs no timer. The count
// is kept in the file "allocations", since the report is written after all the program's own code has run.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

void* operator new(std::size_t bytes) {
  static auto* const count = [] {
    const int file = open("allocations", O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (ftruncate(file, sizeof(std::uint64_t)) != 0) std::abort();
    return static_cast<std::uint64_t*>(mmap(nullptr, sizeof(std::uint64_t), PROT_WRITE, MAP_SHARED, file, 0));
  }();
  __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
  return std::malloc(bytes);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
