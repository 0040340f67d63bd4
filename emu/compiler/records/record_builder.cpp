#include "emu/compiler/records/record_builder.h"

namespace warpsan::compiler {

llvm::Constant* lay_out(const llvm::Module& module, const std::map<std::size_t, llvm::Constant*>& fields,
                        std::size_t size) {
  const llvm::DataLayout& layout = module.getDataLayout();
  llvm::SmallVector<llvm::Constant*, 24> elements;
  std::size_t end = 0;  // of the elements so far
  llvm::Align struct_alignment;

  // LLVM pads an element to its alignment by itself. Only a wider gap needs bytes of its own.
  const auto advance_to = [&](std::size_t offset, llvm::Align alignment) {
    WARPSAN_CHECK(end <= offset && llvm::isAligned(alignment, offset));
    if (llvm::alignTo(end, alignment) != offset) {
      auto* gap = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), offset - end);
      elements.push_back(llvm::Constant::getNullValue(gap));
    }
    end = offset;
  };
  for (const auto& [offset, value] : fields) {
    const llvm::Align alignment = layout.getABITypeAlign(value->getType());
    struct_alignment = std::max(struct_alignment, alignment);
    advance_to(offset, alignment);
    elements.push_back(value);
    end += layout.getTypeAllocSize(value->getType());
  }
  advance_to(size, struct_alignment);

  llvm::Constant* record = llvm::ConstantStruct::getAnon(module.getContext(), elements);
  WARPSAN_CHECK(layout.getTypeAllocSize(record->getType()) == size);
  return record;
}

}  // namespace warpsan::compiler
