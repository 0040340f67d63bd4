#include "detectors/report/guides.h"

#include "detectors/report/names.h"

namespace warpsan::report {

Guide guide_for(Kind kind) {
  switch (kind) {
    case Kind::race:
      return {
          "Two accesses share a byte, at least one of them writes, and no barrier, atomic, stream order or host "
          "synchronisation orders them. The result is undefined, even if one GPU gives the right answer.",
          "Order the two accesses, make both atomic with a scope that covers both threads, or give each thread "
          "its own memory."};
    case Kind::out_of_bounds:
      return {
          "An access or a copy leaves the object that its pointer came from, or a Thrust range passes the end of "
          "its vector. It may corrupt a neighbour without any error from CUDA.",
          "Compare the index with the object's size. Check the threads beyond the data's end, and the units of "
          "each size."};
    case Kind::use_after_free:
      return {"Memory is accessed after it was freed or unmapped, or in work that is not ordered before the free.",
              "Free the memory only after all work that uses it, and drop every pointer to it."};
    case Kind::invalid_free:
      return {
          "Memory is freed twice, through a pointer into its middle, or by a function that does not match its "
          "allocator.",
          "Free each allocation once, with the pointer that its allocator returned and the matching function."};
    case Kind::misaligned:
      return {
          "An address is not aligned as the access's type or instruction requires. A GPU ends the launch with an "
          "error, or accesses other bytes.",
          "Align the object and every offset and row pitch, or use narrower accesses."};
    case Kind::invalid_pointer:
      return {
          "Code uses a pointer that it cannot: null, pageable memory on the device, device memory on the host, "
          "another device's memory, or memory of the wrong kind for the instruction.",
          "Check where the pointer was allocated, and copy the data to memory that this code can reach."};
    case Kind::uninitialized_read:
      return {
          "A value that nothing wrote is used. New allocations, shared memory and locals hold whatever was there "
          "before, which is often zero in a small test.",
          "Write every element before it is read, including padding and the elements beyond the data's end."};
    case Kind::barrier_divergence:
      return {"Threads of one block wait at different block barriers. A GPU may hang, or let them pass unordered.",
              "Move the barrier out of the branch or loop in which the threads differ."};
    case Kind::warp_mask:
      return {
          "A warp primitive's mask leaves out its caller or names a lane that never makes the call, or a value "
          "is shuffled from a lane that takes no part.",
          "Make the mask name exactly the lanes that make the call, and shuffle only from those."};
    case Kind::deadlock:
      return {"Every remaining thread waits for something that no thread will do.",
              "The locations show where each group of threads waits. Find the arrival or the store that never comes."};
    case Kind::precondition:
      return {
          "A call of a Thrust algorithm breaks a documented requirement, such as sorted input or a strict weak "
          "order. Its result may change with the GPU, the size or the version of Thrust.",
          "The message names the requirement. Meet it, or use an algorithm that does not have it."};
    case Kind::assertion:
      return {"An assert in device code failed, which ends the launch.",
              "Find why the condition is false for the thread that the message names."};
    case Kind::trap:
      return {"Device code trapped, which ends the launch.",
              "Find why the thread that the message names reached this line."};
    case Kind::stack_overflow:
      return {"A device thread needs more stack than it has.",
              "Recurse less deeply, use smaller locals, or raise cudaLimitStackSize."};
    case Kind::timeout:
      return {"A launch was still running at the limit that --timeout sets.",
              "Look for a loop that does not end at the locations shown, or raise the limit."};
    case Kind::leak:
      return {"Device memory was allocated, and was not freed before the program ended.",
              "Free it, or hold it in an object whose destructor does.", Severity::warning};
    case Kind::api_error:
      return {
          "A CUDA call failed or a launch was refused, and the program never read the error. It went on as if "
          "the work had been done.",
          "Check the result of each call, and call cudaGetLastError() after each launch.", Severity::warning};
    default: return {kKinds.at(static_cast<std::size_t>(kind)).summary, "The message says what was found."};
  }
}

}  // namespace warpsan::report
