// The faults of a library call's operands as findings. Each names the call and the parameter.
#pragma once

#include "detectors/findings/words.h"
#include "emu/core/device/library_call.h"

namespace warpsan::detect {

// One use of an operand.
struct OperandAccess {
  const char* api;
  const emu::Operand& operand;
  const emu::Site& site;  // from operand_site()
};

// `offset` is that of an element outside the object, and `row` and `column` say which it is.
struct StrayElement {
  std::int64_t row, column;
  emu::ElementOffset offset;
};
void report_operand_out_of_bounds(const OperandAccess& access, const emu::Object& object, const StrayElement& element);

// The operand is in no object, though the device is to use it.
void report_operand_on_host(const OperandAccess& access);
// The operand is in device memory, though the host is to use it.
void report_operand_on_device(const OperandAccess& access, const emu::Object& object);

void report_unwritten_operand(const OperandAccess& access, const emu::Object& object, std::uintptr_t address);

// Both reach `address`. They may be one operand, if it is written.
void report_overlapping_operands(const OperandAccess& output, const OperandAccess& other, const emu::Object& object,
                                 std::uintptr_t address);

}  // namespace warpsan::detect
