// Each device has an *instance* of its own of every __device__ and __constant__ variable. All functions here are
// thread-safe.
//
// Device 0's is the storage in the program's image, and the others are made on first use. Generated code reads a
// variable's address and object from its record, so before a kernel runs, all records are pointed at its device's.
#pragma once

#include <cstddef>

#include "emu/abi/records.h"

namespace warpsan::emu {

// Gives the record its object. A file that only declares a variable has a record too, with no name and no size.
void add_variable(Variable& record);
// For the record of a batch, which stands for the variable of `original`.
void add_alias(Variable& record, const Variable& original);

std::byte* address_on(int device, const Variable& record);

// Only while no kernel is running.
void select_instances(int device);
// Gives the device's variables their initial values again. The device must be idle.
void reset_instances(int device);

}  // namespace warpsan::emu
