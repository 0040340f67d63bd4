// Tells a debugger where the device side's variables are.
//
// threadIdx and shared variables have no fixed address. Their locations are DWARF expressions that start from the
// runtime's pointer to the lane in focus, so they are right in a breakpoint's condition without any code being run.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "emu/abi/lane.h"
#include "emu/abi/object.h"
#include "emu/compiler/debug/debug.h"
#include "emu/compiler/debug/source_types.h"
#include "emu/compiler/debug/value_layouts.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {
namespace {

using namespace llvm::dwarf;
using DwarfSteps = std::vector<std::uint64_t>;

constexpr std::uint64_t kGeometryOffset = offsetof(emu::BlockHeader, geometry);
constexpr std::uint64_t kSharedObjectsOffset = offsetof(emu::BlockHeader, shared_objects);

DwarfSteps operator+(DwarfSteps first, const DwarfSteps& second) {
  llvm::append_range(first, second);
  return first;
}

DwarfSteps field(std::uint64_t offset) { return {DW_OP_plus_uconst, offset}; }
DwarfSteps follow(std::uint64_t offset) { return field(offset) + DwarfSteps{DW_OP_deref}; }

class Describer {
 public:
  Describer(llvm::Module& module, llvm::DICompileUnit& unit)
      : module_(module), unit_(unit), builder_(module, false, &unit) {}

  void describe_indices() {
    llvm::DIType* number = builder_.createBasicType("unsigned int", 32, DW_ATE_unsigned);
    llvm::SmallVector<llvm::Metadata*> members;
    for (const char* axis : {"x", "y", "z"}) {
      members.push_back(builder_.createMemberType(&unit_, axis, nullptr, 0, 32, 32, 32 * members.size(),
                                                  llvm::DINode::FlagZero, number));
    }
    llvm::DIType* triple = builder_.createStructType(&unit_, "", nullptr, 0, 96, 32, llvm::DINode::FlagZero, nullptr,
                                                     builder_.getOrCreateArray(members));
    llvm::GlobalVariable* start = anchor(nullptr);
    locate(start, declare("threadIdx", triple), to_lane() + field(offsetof(emu::Lane, index)));
    std::uint64_t offset = kGeometryOffset;
    for (const char* name : {"blockDim", "blockIdx", "gridDim"}) {
      locate(start, declare(name, triple), to_block() + field(offset));
      offset += sizeof(emu::Lane::index);
    }
    auto* size = llvm::ConstantInt::get(llvm::Type::getInt32Ty(module_.getContext()), emu::kWarpSize);
    anchors_.push_back(new llvm::GlobalVariable(module_, size->getType(), true, llvm::GlobalValue::InternalLinkage,
                                                size, "warpsan.warp_size"));
    locate(llvm::cast<llvm::GlobalVariable>(anchors_.back()),
           declare("warpSize", builder_.createBasicType("int", 32, DW_ATE_signed)), {});
  }

  void describe_shared(llvm::GlobalVariable& placeholder, llvm::GlobalVariable* record) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> known;
    placeholder.getDebugInfo(known);
    placeholder.eraseMetadata(llvm::LLVMContext::MD_dbg);
    // lane->block->shared_objects[record->shared_index]->begin
    const DwarfSteps index =
        follow(sizeof(void*)) + field(offsetof(emu::Variable, shared_index)) + DwarfSteps{DW_OP_deref_size, 4};
    locate(anchor(record), known.empty() ? declare_dynamic(placeholder) : as_written(*known.front()->getVariable()),
           DwarfSteps{DW_OP_dup} + to_block() + follow(kSharedObjectsOffset) + DwarfSteps{DW_OP_swap} + index +
               DwarfSteps{DW_OP_constu, sizeof(void*), DW_OP_mul, DW_OP_plus, DW_OP_deref} +
               follow(offsetof(emu::Object, begin)));
  }

  // Clang's expression names one of the GPU's address spaces.
  void describe_ordinary(llvm::GlobalVariable& variable) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> known;
    variable.getDebugInfo(known);
    variable.eraseMetadata(llvm::LLVMContext::MD_dbg);
    for (const llvm::DIGlobalVariableExpression* each : known) locate(&variable, each->getVariable(), {});
  }

  void finish() {
    builder_.finalize();
    llvm::appendToCompilerUsed(module_, anchors_);
  }

 private:
  static DwarfSteps to_lane() { return {DW_OP_deref, DW_OP_deref, DW_OP_deref}; }
  static DwarfSteps to_block() { return to_lane() + follow(offsetof(emu::Lane, block)); }

  // A location's expression can start from only one address, which must be in this module. So it starts from an anchor:
  // a pair of pointers, to the runtime's lane in focus and to the variable's record.
  llvm::GlobalVariable* anchor(llvm::Constant* record) {
    auto* pointer = llvm::PointerType::get(module_.getContext(), 0);
    llvm::Constant* value = llvm::ConstantStruct::getAnon(
        {debug_lane_variable(module_), record != nullptr ? record : llvm::Constant::getNullValue(pointer)});
    auto* global = new llvm::GlobalVariable(module_, value->getType(), false, llvm::GlobalValue::InternalLinkage, value,
                                            "warpsan.anchor");
    anchors_.push_back(global);
    return global;
  }

  llvm::DIGlobalVariable* declare(llvm::StringRef name, llvm::DIType* type) {
    return builder_.createGlobalVariableExpression(&unit_, name, "", unit_.getFile(), 0, type, true)->getVariable();
  }

  // A fix-it wraps a shared variable that has a constructor in a union, and gives its name to a reference.
  llvm::DIGlobalVariable* as_written(llvm::DIGlobalVariable& variable) {
    constexpr unsigned kTypeOperand = 3;
    llvm::StringRef name = variable.getName();
    if (!name.consume_back("__unconstructed")) return &variable;
    for (const llvm::DIGlobalVariableExpression* each : unit_.getGlobalVariables()) {
      llvm::DIGlobalVariable* reference = each->getVariable();
      if (reference->getName() != name || reference->getScope() != variable.getScope()) continue;
      const auto* type = llvm::cast<llvm::DIDerivedType>(without_aliases(reference->getType()));
      reference->replaceOperandWith(kTypeOperand, type->getBaseType());
      return reference;
    }
    return &variable;
  }

  // Null if the debug information has no such struct.
  llvm::DIType* struct_like(const llvm::Type& type, std::uint64_t bits) {
    if (!type.isStructTy() || llvm::cast<llvm::StructType>(type).isLiteral()) return nullptr;
    llvm::StringRef name = type.getStructName().split('.').second.split('.').first;
    name = name.substr(name.rfind(':') + 1);
    llvm::DebugInfoFinder finder;
    finder.processModule(module_);
    const auto found = llvm::find_if(finder.types(), [&](const llvm::DIType* each) {
      return each->getName() == name && each->getSizeInBits() == bits;
    });
    return found != finder.types().end() ? *found : nullptr;
  }

  // Clang does not describe `extern __shared__` arrays, which are only declarations.
  llvm::DIGlobalVariable* declare_dynamic(const llvm::GlobalVariable& placeholder) {
    llvm::Type* element = placeholder.getValueType();
    if (element->isArrayTy()) element = element->getArrayElementType();
    const std::uint64_t bits = module_.getDataLayout().getTypeAllocSizeInBits(element);
    llvm::DIType* type = builder_.createBasicType("unsigned char", 8, DW_ATE_unsigned_char);
    if (element->isFloatTy() || element->isDoubleTy()) {
      type = builder_.createBasicType(element->isFloatTy() ? "float" : "double", bits, DW_ATE_float);
    } else if (element->isIntegerTy() && bits > 8) {
      type = builder_.createBasicType(bits == 32 ? "int" : "int" + std::to_string(bits) + "_t", bits, DW_ATE_signed);
    } else if (const emu::ValueType small = small_float_like(*element); small.size == 2) {
      type = builder_.createBasicType(small.kind == emu::ValueType::Kind::floating ? "_Float16" : "__bf16", bits,
                                      DW_ATE_float);
    } else if (llvm::DIType* known = struct_like(*element, bits)) {
      type = known;
    } else if (bits > 8) {
      type = array_of(type, static_cast<std::int64_t>(bits / 8));
    }
    const std::string name = plain_name(placeholder.getName());
    return declare(name.substr(name.rfind(':') + 1), array_of(type, -1));
  }

  llvm::DIType* array_of(llvm::DIType* element, std::int64_t count) {
    return builder_.createArrayType(std::max<std::int64_t>(count, 0) * element->getSizeInBits(), 0, element,
                                    builder_.getOrCreateArray({builder_.getOrCreateSubrange(0, count)}));
  }

  void locate(llvm::GlobalVariable* start, llvm::DIGlobalVariable* variable, const DwarfSteps& steps) {
    start->addDebugInfo(
        llvm::DIGlobalVariableExpression::get(module_.getContext(), variable, builder_.createExpression(steps)));
  }

  llvm::Module& module_;
  llvm::DICompileUnit& unit_;
  llvm::DIBuilder builder_;
  std::vector<llvm::GlobalValue*> anchors_;
};

// A library's inlined code then belongs to the line that called it, so stepping never leaves the user's code.
void hide_libraries(llvm::Function& function, Tables& tables) {
  const auto is_library = [&](const llvm::DILocation* at) {
    return tables.is_library(at->getScope()->getSubprogram()->getFile());
  };
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) {
      if (is_library(record.getDebugLoc())) record.eraseFromParent();
    }
    const llvm::DILocation* location = instruction.getDebugLoc();
    if (location == nullptr) continue;
    while (location->getInlinedAt() != nullptr && is_library(location)) location = location->getInlinedAt();
    instruction.setDebugLoc(location);
  }
}

}  // namespace

void finish_debug_info(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions, const Variables& variables,
                       Tables& tables) {
  drop_access_types(module);
  if (module.debug_compile_units().empty()) return;
  for (llvm::Function* function : functions) {
    hide_libraries(*function, tables);
    // A waiting lane is shown from its frame pointer alone.
    function->addFnAttr("frame-pointer", "all");
    function->addFnAttr(llvm::Attribute::OptimizeNone);
    function->addFnAttr(llvm::Attribute::NoInline);
    function->removeFnAttr(llvm::Attribute::InlineHint);
  }

  std::vector<llvm::GlobalVariable*> globals;
  for (llvm::GlobalVariable& variable : module.globals()) globals.push_back(&variable);
  Describer describer(module, **module.debug_compile_units_begin());
  describer.describe_indices();
  for (llvm::GlobalVariable* variable : globals) {
    const Variables::Info* info = variables.find(variable);
    if (info != nullptr && info->shared) {
      describer.describe_shared(*variable, info->record);
    } else {
      describer.describe_ordinary(*variable);
    }
  }
  describer.finish();
  describe_small_floats(module);
}

}  // namespace warpsan::compiler
