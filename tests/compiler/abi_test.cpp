// The two places where the compiler must agree with the runtime: the types of calls, and the layouts of records.
#include <gtest/gtest.h>
#include <llvm/Analysis/ConstantFolding.h>

#include <cstddef>

#include "emu/abi/exit_status.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/records/record_builder.h"

namespace warpsan::compiler {
namespace {

class AbiTest : public testing::Test {
 protected:
  AbiTest() {
    module.setDataLayout("e-i64:64");
    auto* function = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                            llvm::GlobalValue::ExternalLinkage, "caller", module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  }

  llvm::Constant* load(llvm::Constant* record, llvm::Type* type, std::size_t offset) const {
    return llvm::ConstantFoldLoadFromConst(record, type, llvm::APInt(64, offset), module.getDataLayout());
  }

  llvm::LLVMContext context;
  llvm::Module module{"test", context};
  llvm::IRBuilder<> builder{context};
};

TEST_F(AbiTest, ArgumentsAreWidenedAndMadeGeneric) {
  auto* shared = llvm::ConstantPointerNull::get(builder.getPtrTy(3));
  const llvm::CallInst* call = emit_call(builder, Builtin::claim, {shared, builder.getInt32(~0U)});
  EXPECT_EQ(call->getCalledFunction()->getName(), "__warpsan_claim");
  EXPECT_EQ(call->getArgOperand(0)->getType(), builder.getPtrTy());
  EXPECT_EQ(call->getArgOperand(1), builder.getInt64(0xffffffff));
}

TEST_F(AbiTest, CallsThatDoNotFitTheSignatureAreInternalErrors) {
  const testing::ExitedWithCode internal(exit_status::kInternal);
  EXPECT_EXIT(emit_call(builder, Entry::on_host_fence), internal,
              "on_host_fence takes 1 arguments, but is called with 0");
  EXPECT_EXIT(emit_call(builder, Entry::on_host_fence, builder.getInt32(0)), internal, "argument 1 .* is i32, not i8");
  EXPECT_EXIT(emit_call(builder, Entry::on_host_escape, builder.getInt64(0)), internal,
              "argument 1 .* is i64, not ptr");
}

struct Sample {
  bool flag;
  std::uint64_t unset;
  std::uint16_t pair[2];
  const char* text;
  Scope scope;
  std::uint64_t unset_last;
};

TEST_F(AbiTest, FieldsLandAtTheirOffsetsInWhateverOrderTheyAreSet) {
  llvm::Constant* text = builder.CreateGlobalString("text");
  llvm::Constant* record = RecordBuilder<Sample>(module)
                               .set(&Sample::scope, Scope::system)
                               .set(&Sample::text, text)
                               .set(&Sample::flag, true)
                               .set(&Sample::pair, {5, 6})
                               .build();
  EXPECT_EQ(module.getDataLayout().getTypeAllocSize(record->getType()).getFixedValue(), sizeof(Sample));
  EXPECT_EQ(load(record, builder.getInt8Ty(), offsetof(Sample, flag)), builder.getInt8(1));
  EXPECT_EQ(load(record, builder.getInt64Ty(), offsetof(Sample, unset)), builder.getInt64(0));
  EXPECT_EQ(load(record, builder.getInt16Ty(), offsetof(Sample, pair) + 2), builder.getInt16(6));
  EXPECT_EQ(load(record, builder.getPtrTy(), offsetof(Sample, text)), text);
  EXPECT_EQ(load(record, builder.getInt8Ty(), offsetof(Sample, scope)),
            builder.getInt8(static_cast<std::uint8_t>(Scope::system)));
  EXPECT_EQ(load(record, builder.getInt64Ty(), offsetof(Sample, unset_last)), builder.getInt64(0));
}

}  // namespace
}  // namespace warpsan::compiler
