#include "detectors/access/operand_reports.h"

#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

AccessClass class_of(const OperandAccess& access) { return {access.site.kind}; }

// "'A'", or "'A' of item 3 in the batch".
std::string name_of_operand(const emu::Operand& operand) {
  if (!operand.batch_index) return fmt::format("'{}'", operand.name);
  return fmt::format("'{}' of item {} in the batch", operand.name, *operand.batch_index);
}

std::string shape_of(const emu::Operand& operand) {
  const emu::Layout& layout = operand.layout;
  const std::string elements = fmt::format("{}-byte elements", operand.element_size);
  if (layout.columns == 1) {
    return fmt::format("a vector of {}, of length {} and with an increment of {}", elements, layout.rows,
                       layout.row_step);
  }
  const std::string size = fmt::format("stored as {} x {} {}", layout.rows, layout.columns, elements);
  if (layout.packing != emu::Layout::Packing::none) return size + ", as a packed triangle";
  // In band storage, each column starts a row higher than the one before.
  const bool band = layout.below != emu::Layout::kAllDiagonals && layout.above != emu::Layout::kAllDiagonals;
  return fmt::format("{}{}, with a leading dimension of {}", size, band ? " in a band" : "",
                     layout.column_step + (band ? 1 : 0));
}

// `describe` fills in the message, the reason and the hint. Each parameter of a call has a finding of its own.
template <class Describe>
void report_operand(Kind kind, const OperandAccess& access, const emu::Object* object, const Describe& describe) {
  const Place place{&access.site};
  const FindingKey key{.kind = kind, .first = place, .variant = std::hash<std::string_view>()(access.operand.name)};
  count_finding(key, [&](Finding& finding) {
    const std::string label = fmt::format("{} of {}", name_of(class_of(access)), name_of_operand(access.operand));
    finding.locations.push_back(locate(place, role_of(class_of(access)), "", label));
    if (object != nullptr) add_object(finding, *object);
    finding.details["parameter"] = access.operand.name;
    describe(finding);
  });
}

}  // namespace

void report_operand_out_of_bounds(const OperandAccess& access, const emu::Object& object, const StrayElement& element) {
  report_operand(Kind::out_of_bounds, access, &object, [&](Finding& finding) {
    const emu::Operand& operand = access.operand;
    finding.message =
        fmt::format("out-of-bounds {} of '{}' in {}", name_of(class_of(access)), operand.name, access.api);
    const auto start = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(operand.pointer) - object.begin);
    const std::string which = operand.layout.columns == 1 ? std::to_string(element.row)
                                                          : fmt::format("({}, {})", element.row, element.column);
    finding.why =
        fmt::format("{} is {}. Its element {} is at byte {} of {}.", name_of_operand(operand), shape_of(operand), which,
                    start + element.offset * static_cast<int>(operand.element_size), name_of(object));
    finding.hint = operand.layout.columns == 1
                       ? "check the length, the increment and any stride against the size that was allocated."
                       : "check the sizes, the leading dimension and any stride against the size that was allocated. "
                         "A leading dimension describes the matrix as it is stored, before any transposition.";
  });
}

void report_operand_on_host(const OperandAccess& access) {
  report_operand(Kind::invalid_pointer, access, nullptr, [&](Finding& finding) {
    const emu::Operand& operand = access.operand;
    const bool null = operand.pointer == nullptr;
    finding.message = fmt::format("{} is given {} for '{}'", access.api,
                                  null ? "a null pointer" : "a pointer that the device cannot use", operand.name);
    if (null) {
      finding.hint = "check that the pointer was set, and that its allocation succeeded.";
      return;
    }
    finding.why =
        fmt::format("{} is in no CUDA allocation. It is ordinary host memory, or no address at all.", operand.pointer);
    finding.hint =
        "copy the data into memory from cudaMalloc, or allocate it with cudaMallocManaged or cudaMallocHost.";
    if (operand.layout.rows == 1 && operand.layout.columns == 1) {
      finding.hint += " That also holds for a batch's array of pointers, and for scalars in the device pointer mode.";
    }
  });
}

void report_operand_on_device(const OperandAccess& access, const emu::Object& object) {
  report_operand(Kind::invalid_pointer, access, &object, [&](Finding& finding) {
    finding.message = fmt::format("{} is given device memory for '{}', which the host must {}", access.api,
                                  access.operand.name, name_of(class_of(access)));
    finding.why = "the handle is set up to use this parameter from the host, which cannot dereference device memory.";
    finding.hint = "pass host memory, or set the handle up for the device: by its pointer mode, or as it is created.";
  });
}

void report_unwritten_operand(const OperandAccess& access, const emu::Object& object, std::uintptr_t address) {
  report_operand(Kind::uninitialized_read, access, &object, [&](Finding& finding) {
    const emu::Operand& operand = access.operand;
    finding.message = fmt::format("use of {}, which nothing has written, through '{}' in {}",
                                  name_of_element(object, address, operand.element_size), operand.name, access.api);
    finding.why =
        fmt::format("{} is {}, and the call computes with all of them.", name_of_operand(operand), shape_of(operand));
    finding.hint = "initialise it first. If it is the output too, a beta of 0 keeps the call from reading it.";
  });
}

void report_overlapping_operands(const OperandAccess& output, const OperandAccess& other, const emu::Object& object,
                                 std::uintptr_t address) {
  report_operand(Kind::race, output, &object, [&](Finding& finding) {
    const std::string element = name_of_element(object, address, output.operand.element_size);
    const bool one_parameter = output.operand.name == other.operand.name;
    finding.message = one_parameter ? fmt::format("data race in {}: it writes an element of '{}' more than once",
                                                  output.api, output.operand.name)
                                    : fmt::format("data race in {}: it writes '{}', which overlaps '{}'", output.api,
                                                  output.operand.name, other.operand.name);
    report::Location second = locate({&other.site}, role_of(class_of(other)),
                                     fmt::format("it conflicts with the {} of {}, on {}", name_of(class_of(other)),
                                                 name_of_operand(other.operand), element));
    second.excerpt = false;
    finding.locations.insert(finding.locations.begin() + 1, std::move(second));
    finding.details["offset"] = std::to_string(address - object.begin);
    finding.why =
        "the call makes its accesses in no fixed order, and its manual does not let it work in place like this. So a "
        "right answer proves nothing.";
    finding.hint =
        one_parameter
            ? "give each element of the output its own memory: check the increment, or the batch's stride or pointers."
            : "write the result to a separate buffer.";
  });
}

}  // namespace warpsan::detect
