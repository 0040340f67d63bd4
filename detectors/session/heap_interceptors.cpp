// malloc and its kin, wrapped to learn the bounds of the host's heap blocks. operator new goes through them.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "detectors/memory/heap_blocks.h"
#include "detectors/memory/pageable_sources.h"
#include "detectors/session/interception.h"

using warpsan::detect::add_heap_block;
using warpsan::detect::remove_heap_block;

namespace {

void* added(void* block, std::size_t size) {
  add_heap_block(block, size);
  return block;
}

// A block that a batched copy has yet to read is left allocated.
bool may_free(void* block, std::optional<std::size_t> size) {
  return !size || warpsan::detect::pageable_source_count.load(std::memory_order_relaxed) == 0 ||
         warpsan::detect::check_free_of_pageable_sources({reinterpret_cast<std::uintptr_t>(block), *size});
}

}  // namespace

extern "C" {

void* malloc(size_t size) noexcept {
  // dlsym() frees the text of an earlier error, so free() must have been looked up before there can be one.
  WARPSAN_NEXT(free);
  return added(WARPSAN_NEXT(malloc)(size), size);
}

void* calloc(size_t count, size_t size) noexcept { return added(WARPSAN_NEXT(calloc)(count, size), count * size); }

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return added(WARPSAN_NEXT(aligned_alloc)(alignment, size), size);
}

void* memalign(size_t alignment, size_t size) noexcept { return added(WARPSAN_NEXT(memalign)(alignment, size), size); }

void* valloc(size_t size) noexcept { return added(WARPSAN_NEXT(valloc)(size), size); }

int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  const int error = WARPSAN_NEXT(posix_memalign)(block, alignment, size);
  if (error == 0) add_heap_block(*block, size);
  return error;
}

void* realloc(void* block, size_t size) noexcept {
  const std::optional<std::size_t> old_size = remove_heap_block(block);
  if (old_size && !may_free(block, old_size)) {
    void* moved = malloc(size);
    return moved != nullptr ? std::memcpy(moved, block, std::min(size, *old_size)) : nullptr;
  }
  void* result = WARPSAN_NEXT(realloc)(block, size);
  if (result == nullptr && size != 0 && old_size) add_heap_block(block, *old_size);
  return added(result, size);
}

void free(void* block) noexcept {
  if (may_free(block, remove_heap_block(block))) WARPSAN_NEXT(free)(block);
}

// A program that asks may use all that it is told of.
size_t malloc_usable_size(void* block) noexcept {
  const size_t size = WARPSAN_NEXT(malloc_usable_size)(block);
  if (remove_heap_block(block)) add_heap_block(block, size);
  return size;
}
}
