// Prints a random kernel as CUDA. kernel_trace.cpp must give each construct the same meaning.
#include <bit>
#include <sstream>

#include "tests/reference/kernel.h"

namespace reference {
namespace {

constexpr std::array kIntegers = {"int", "unsigned", "long"};
constexpr std::array kComparisons = {"<", "<=", ">", ">=", "!="};
constexpr std::array kOpposites = {">=", ">", "<=", "<", "=="};
constexpr std::array kElements = {"char", "short", "unsigned", "unsigned long long", "uint4"};  // by log2 of the size
constexpr std::array kScopeSuffixes = {"", "_block", "_cluster", "", "_system"};

class Printer {
 public:
  // Without arguments, parameters appear by name.
  Printer(const Kernel& kernel, const Arguments* arguments) : arguments_(arguments) {
    text_ << "__global__ void kernel_" << kernel.seed << "(char* global";
    for (unsigned index = 0; arguments == nullptr && index < kernel.parameters; ++index) text_ << ", int p" << index;
    text_ << ") {\n";
    const bool enclosed = kernel.guard && !kernel.guard->returns_early;
    if (kernel.guard) print_guard(*kernel.guard);
    line() << "const int t = " << (kernel.gathers ? "looked_up" : "") << "(threadIdx.y * blockDim.x + threadIdx.x);\n";
    line() << "const int b = blockIdx.x * gridDim.y + blockIdx.y;\n";
    line() << "unsigned sum = 0;\n";
    if (kernel.filled_words) print_shared_memory(kernel);
    for (const Statement& statement : kernel.body) print(statement);
    if (enclosed) close();
    text_ << "}\n";
  }

  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  std::ostream& line() { return text_ << std::string(2 * depth_, ' '); }

  void close() {
    --depth_;
    line() << "}\n";
  }

  [[nodiscard]] std::string of(const Number& number) const {
    if (!number.parameter) return std::to_string(number.literal);
    return arguments_ != nullptr ? std::to_string(number.value(*arguments_)) : "p" + std::to_string(*number.parameter);
  }

  // All but the base, each with a leading plus.
  [[nodiscard]] std::string terms_of(const Affine& sum) const {
    std::string text;
    for (const auto& [factor, variable] : {std::pair(sum.per_thread, "t"),
                                           {sum.per_block, "b"},
                                           {sum.per_outer, "j"},
                                           {sum.per_inner, "k"},
                                           {sum.per_pair, "(t / 2)"},
                                           {sum.per_half_warp, "(t / 16)"},
                                           {sum.per_inner_and_pair, "(t / 2) * k"}}) {
      const std::string value = of(factor);
      if (value != "0") text += " + " + (value != "1" ? value + " * " : "") + variable;
    }
    return text;
  }

  [[nodiscard]] std::string of(const Affine& sum) const { return of(sum.base) + terms_of(sum); }

  void print_guard(const Guard& guard) {
    const std::string type = kIntegers.at(static_cast<unsigned>(guard.type));
    const auto comparison = static_cast<unsigned>(guard.comparison);
    line() << "const " << type << " i = (" << type << ")blockIdx.x * blockDim.x + threadIdx.x + " << of(guard.shift)
           << ";\n";
    if (guard.returns_early) {
      line() << "if (i " << kOpposites.at(comparison) << ' ' << of(guard.bound) << ") return;\n";
    } else {
      line() << "if (i " << kComparisons.at(comparison) << ' ' << of(guard.bound) << ") {\n";
      ++depth_;
    }
  }

  void print_shared_memory(const Kernel& kernel) {
    if (kernel.dynamic_shared) {
      line() << "extern __shared__ uint4 dynamic_shared[];\n";
      line() << "uint4* shared = dynamic_shared;\n";
    } else {
      line() << "__shared__ uint4 shared[" << kSharedBytes / 16 << "];\n";
    }
    line() << "for (int w = t; w < " << of(*kernel.filled_words)
           << "; w += blockDim.x * blockDim.y) ((unsigned*)shared)[w] = 0;\n";
    line() << "__syncthreads();\n";
  }

  static std::string element(const Statement& access, bool shared, const std::string& index) {
    return std::string("((") + (is_volatile(access.op) ? "volatile " : "") +
           kElements.at(std::countr_zero(access.size)) + "*)" + (shared ? "shared" : "global") + ")[" + index + "]";
  }

  void print_access(const Statement& access) {
    const std::string index = access.wrap_start ? of(access.index.base) + " + (unsigned char)(" +
                                                      of(*access.wrap_start) + terms_of(access.index) + ")"
                                                : of(access.index);
    const std::string target = element(access, access.shared, index);
    const bool vector = access.size == 16;
    if (access.op == Op::async_copy) {
      line() << "__pipeline_memcpy_async(&" << target << ", &" << element(access, false, of(access.source)) << ", "
             << access.size << ");\n";
    } else if (access.op == Op::atomic_add) {
      line() << "atomicAdd" << kScopeSuffixes.at(static_cast<unsigned>(access.scope)) << "(&" << target << ", 1);\n";
    } else if (access.op == Op::read || access.op == Op::volatile_read) {
      const std::string value = access.non_coherent ? "__ldg(&" + target + ")" : target;
      line() << "sum += " << (vector ? "fold(" + value + ")" : value) << ";\n";
    } else {
      if (access.is_update) line() << "sum += " << (vector ? "fold(" + target + ")" : target) << ";\n";
      line() << target << " = " << (vector ? "make_uint4(sum, 1, 2, 3)" : "sum") << ";\n";
    }
  }

  void print_plain_op(const Statement& statement) {
    if (statement.op == Op::sync_block) line() << "__syncthreads();\n";
    if (statement.op == Op::async_commit) line() << "__pipeline_commit();\n";
    if (statement.op == Op::async_wait) line() << "__pipeline_wait_prior(" << statement.pending_groups << ");\n";
    if (statement.op == Op::fence)
      line() << "__threadfence" << kScopeSuffixes.at(static_cast<unsigned>(statement.scope)) << "();\n";
  }

  void print_body(const Statement& statement) {
    text_ << " {\n";
    ++depth_;
    for (const Statement& each : statement.body) print(each);
    close();
  }

  void print(const Statement& statement) {
    using enum Statement::Kind;
    const std::string number = of(statement.number);
    switch (statement.kind) {
      case access: return print_access(statement);
      case plain_op: return print_plain_op(statement);
      case inner_loop:
        line() << "for (" << kIntegers.at(static_cast<unsigned>(statement.counter)) << " k = " << of(statement.first)
               << "; k " << kComparisons.at(static_cast<unsigned>(statement.comparison)) << ' ' << of(statement.last)
               << "; k += " << of(statement.step) << ')';
        return print_body(statement);
      case outer_loop: line() << "for (int j = 0; j < " << number << "; ++j)"; return print_body(statement);
      case optional: line() << "if (" << number << ')'; return print_body(statement);
      case branch:
        line() << "if (" << of(statement.first_thread) << " <= t && t < " << of(statement.end_thread) << " && ("
               << of(statement.block) << " < 0 || b == " << of(statement.block) << "))";
        return print_body(statement);
      case warp_barrier: line() << "if (" << number << " >> t % 32 & 1) __syncwarp(" << number << ");\n"; break;
      case counted_barrier:
        line() << R"(asm volatile("barrier.)" << (statement.op == Op::sync_counted ? "sync " : "arrive ")
               << statement.barrier << R"(, %0;" ::"r"()" << number << ") : \"memory\");\n";
        break;
      case tag: line() << "__warpsan_tag(" << number << ", " << of(statement.index) << ");\n"; break;
      case set_flag:
        if (statement.op == Op::volatile_write) {
          line() << "*(volatile int*)(global + " << number << ") = 1;\n";
        } else {
          line() << "atomicExch((int*)(global + " << number << "), 1);\n";
        }
        break;
      case await_flag: line() << "while (*(volatile int*)(global + " << number << ") == 0) {}\n"; break;
    }
  }

  const Arguments* arguments_;
  std::ostringstream text_;
  unsigned depth_ = 1;
};

}  // namespace

std::string source_of(const Kernel& kernel) { return Printer(kernel, nullptr).text(); }

std::string source_with_arguments(const Kernel& kernel, const Arguments& arguments) {
  return Printer(kernel, &arguments).text();
}

}  // namespace reference
