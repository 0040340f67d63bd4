"""Generates kernel bodies, by kind of expression.

A body computes `long r` from the ints a, b and c, which are often near the limits of their type. It may use the
thread's rank t, and `table`, which has 1024 ints. Each kind has at most one thing in it that C++ leaves undefined, so
that a difference points at its cause.
"""
from collections.abc import Callable, Sequence
from random import Random

Kind = Callable[[Random], str]
KINDS: dict[str, Kind] = {}

ORDERINGS = ["<", "<=", ">", ">="]


def kind(function: Kind) -> Kind:
    KINDS[function.__name__] = function
    return function


def tree(random: Random, leaves: Sequence[str], forms: Sequence[str], depth: int) -> str:
    """A random expression, in which each form's {x}, {y} and {z} are further expressions."""
    if depth == 0:
        return random.choice(leaves)
    operands = {name: tree(random, leaves, forms, random.choice([depth - 1, depth - 1, 0])) for name in "xyz"}
    return f"({random.choice(forms).format(**operands)})"


def binary(*operators: str) -> list[str]:
    return [f"{{x}} {operator} {{y}}" for operator in operators]


def operands_of(type_name: str) -> list[str]:
    if "long" in type_name:
        return [f"({type_name})((unsigned long){high} << 32 | (unsigned){low})" for high, low in ("ab", "bc", "ca")]
    return [f"({type_name}){name}" for name in "abc"]


def small(random: Random) -> int:
    return random.randint(2, 9)


CHOICES = ["{x} < {y} ? {z} : {x}", "min({x}, {y})", "max({x}, {y})"]
SAFE_UNSIGNED = [*binary("+", "-", "*", "&", "|", "^"), "{x} / ({y} | 1)", "{x} % ({y} | 1)", "{x} << ({y} & 31)",
                 "{x} >> ({y} & 31)", "~{x}", *CHOICES]


def mixed(random: Random, *more_leaves: str) -> str:
    """An unsigned expression that is defined for all inputs."""
    return tree(random, [*operands_of("unsigned"), *more_leaves, *more_leaves], SAFE_UNSIGNED, 2)


# What C++ defines.

@kind
def unsigned_arithmetic(random: Random) -> str:
    return f"r = {tree(random, operands_of(random.choice(['unsigned', 'unsigned long'])), SAFE_UNSIGNED, 4)};"


@kind
def signed_arithmetic_in_range(random: Random) -> str:
    forms = [*binary("+", "-", "*", "&", "^"), "{x} / ({y} | 1)", "{x} % ({y} | 1)", "{x} >> 2", "-{x}", *CHOICES]
    return f"r = {tree(random, ['(a % 13)', '(b % 11)', '(c % 7)', '3'], forms, 3)};"


@kind
def narrow_integers(random: Random) -> str:
    forms = [f"(unsigned)({name}){{x}}" for name in ("signed char", "unsigned char", "short", "unsigned short", "bool")]
    return f"r = (int){tree(random, operands_of('unsigned'), [*forms, *binary('+', '-', '*', '^', '+')], 4)};"


@kind
def integer_intrinsics(random: Random) -> str:
    forms = ["__clz({x})", "__ffs({x})", "__popc({x})", "__brev({x})", "__umulhi({x}, {y})", "__mulhi({x}, {y})",
             "__mul24({x}, {y})", "__byte_perm({x}, {y}, {z})", "__funnelshift_l({x}, {y}, {z})", "__hadd({x}, {y})"]
    return f"r = {tree(random, ['a', 'b', 'c'], [*forms, *binary('^', '^', '^')], 3)};"


@kind
def loop_over_table(random: Random) -> str:
    counter = random.choice(["int", "unsigned", "long"])
    bound = random.choice(["<", "<="])
    return (f"unsigned sum = 0; const int first = a & 127, count = b & 31;\n"
            f"for ({counter} k = 0; k {bound} count; k += {random.randint(1, 3)})\n"
            f"  sum = sum * 3 + table[first + k * {small(random)}] + {mixed(random, '(unsigned)k')};\nr = sum;")


@kind
def loop_with_wrapping_unsigned_index(random: Random) -> str:
    narrow = random.choice(["unsigned char", "unsigned char", "signed char"])
    return (f"unsigned sum = 0; const int count = b & 63;\nfor (int k = 0; k < count; ++k)\n"
            f"  sum = sum * 3 + table[200 + ({narrow})((unsigned)a + k * {small(random)})];\nr = sum;")


@kind
def local_array(random: Random) -> str:
    return (f"unsigned v[8];\nfor (unsigned k = 0; k < 8; ++k) v[k] = {mixed(random, 'k')};\n"
            f"v[a & 7] ^= v[b & 7];\nr = v[c & 7] + v[{random.randrange(8)}];")


@kind
def values_across_barriers(random: Random) -> str:
    return (f"__shared__ unsigned s[kBlockSize]; unsigned v = {mixed(random)}, kept = {mixed(random)};\n"
            f"for (int k = 1; k < {small(random)}; ++k) {{\n  s[t] = v;\n  __syncthreads();\n"
            f"  v = s[(t + k) % kBlockSize] + {mixed(random, 'v', 'kept')};\n  __syncthreads();\n}}\nr = v + kept;")


@kind
def warp_primitives(random: Random) -> str:
    forms = ["__shfl_sync(~0u, {x}, {y} & 31)", "__shfl_xor_sync(~0u, {x}, 5)", "__shfl_down_sync(~0u, {x}, 3)",
             "__ballot_sync(~0u, {x} & 1)", *binary("+", "^")]
    return f"r = {tree(random, operands_of('unsigned'), forms, 3)};"


def floats(random: Random, forms: Sequence[str]) -> str:
    name = random.choice(["float", "double"])
    leaves = [f"(({name}){each} / 7)" for each in "abc"]
    return f"r = bits({tree(random, leaves, forms, 3)});"


@kind
def float_sums_and_quotients(random: Random) -> str:
    return floats(random, [*binary("+", "-", "/"), "sqrt(fabs({x}))", "fma({x}, {y}, {z})", "-{x}"])


@kind
def float_products_and_sums(random: Random) -> str:
    return floats(random, binary("+", "-", "*", "*"))


@kind
def float_product_kept_in_variable(random: Random) -> str:
    name = random.choice(["float", "double"])
    return (f"const {name} x = ({name})a / {small(random)}.1f, y = ({name})b / 7, product = x * y;\n"
            f"r = bits(product {random.choice('+-')} ({name})c);")


@kind
def float_product_with_several_uses(random: Random) -> str:
    return (f"const float x = a / {small(random)}.1f, y = b / 7.f, product = x * y, again = x * y;\n"
            f"float sum = {random.choice(['product', '-product', 'c'])} - again;\n"
            f"if (c & 1) sum += product;\n"
            f"for (int k = 0; k < (c & 7); ++k) sum += {random.choice(['x * y', 'again'])};\n"
            f"r = bits(sum) ^ bits(product);")


# What C++ leaves undefined and a GPU defines.

@kind
def shift_by_any_count(random: Random) -> str:
    value = random.choice(operands_of(random.choice(["int", "unsigned", "long", "unsigned long"])))
    return f"r = {value} {random.choice(['<<', '>>'])} {random.choice(['b', '(b & 127)', '(c & 32 | 1)', '70'])};"


@kind
def division_by_any_divisor(random: Random) -> str:
    dividend, divisor, _ = operands_of(random.choice(["int", "unsigned", "long"]))
    return f"r = {dividend} {random.choice('/%')} {random.choice([divisor, '(b % 2)', '(c & 1)', '-1'])};"


@kind
def float_to_integer_out_of_range(random: Random) -> str:
    source = random.choice(["__int_as_float(a)", "((float)a * (float)b)", "((double)a / (c & 1))"])
    return f"r = ({random.choice(['int', 'unsigned', 'long', 'short', 'unsigned char'])}){source};"


@kind
def undefined_operation_on_constants(random: Random) -> str:
    return f"r = a {random.choice('+^|')} {random.choice(['(1 << 40)', '(5 / 0)', '(int)1e20f'])};"


@kind
def bit_count_of_zero(random: Random) -> str:
    count = random.choice(["__builtin_clz(a & 5)", "__builtin_ctz(a & 6)", "__builtin_abs(a)"])
    return f"r = {count}{random.choice(['', ' > 31', ' >= 0'])};"


@kind
def broken_assumption(random: Random) -> str:
    limit = small(random)
    return f"__builtin_assume(a < {limit});\nr = a < {limit} ? b : c;"


# Signed overflow, which wraps on a GPU unless its own compiler assumes otherwise.

@kind
def overflow_stored(random: Random) -> str:
    name = random.choice(["int", "long"])
    return f"r = (unsigned {name}){tree(random, [*operands_of(name), '12345'], binary('+', '-', '*'), 3)};"


@kind
def overflow_widened(random: Random) -> str:
    return f"r = (long)({random.choice(['a', 'a - b', 'a * b'])} {random.choice('+*')} {small(random)});"


@kind
def overflow_compared(random: Random) -> str:
    x, y, _ = operands_of(random.choice(["int", "int", "long"]))
    left, right = random.choice([(f"{x} + {small(random)}", x), (f"{x} + {y}", x), (f"{x} * {small(random)}", "0"),
                                 (f"{x} - {y}", "0")])
    return f"r = {left} {random.choice(ORDERINGS)} {right};"


@kind
def overflow_divided(random: Random) -> str:
    factor = small(random)
    return f"r = a * {factor * random.randint(1, 3)} / {factor};"


@kind
def overflow_remainder(random: Random) -> str:
    factor = random.choice([3, 5, 7, "(b | 1)"])
    return f"r = a * {factor} % {factor};"


@kind
def overflow_shifted_right(random: Random) -> str:
    return f"r = a * {2 ** random.randint(3, 6)} >> {random.randint(1, 3)};"


@kind
def overflow_of_positives_widened(random: Random) -> str:
    return f"r = (long)((a & 0x7fffffff) {random.choice('+*')} {random.choice(['(b & 0x7fffffff)', '9'])});"


@kind
def overflow_converted_to_float(random: Random) -> str:
    return f"r = bits(({random.choice(['float', 'double'])})((a & 0x7fffffff) {random.choice('+*')} (b & 0xffff)));"


@kind
def negation_of_least_int_compared(random: Random) -> str:
    return f"r = {random.choice(['-a', '(a < 0 ? -a : a)'])} {random.choice(ORDERINGS)} {small(random)};"


@kind
def abs_of_least_int(random: Random) -> str:
    return f"r = abs(a){random.choice(['', ' < 0', ' / 2', ' % 5'])};"


@kind
def overflow_in_loop_bound(random: Random) -> str:
    return f"for (int k = a; k < a + {small(random)}; ++k) r += table[k & 1023];"


@kind
def overflow_of_loop_counter(random: Random) -> str:
    test = random.choice(["k >= a", "k <= (a | 7)", "k > 0"])
    return f"int left = 20;\nfor (int k = a; {test} && left > 0; k += {random.randint(1, 3)}, --left) ++r;"


@kind
def overflow_widened_in_loop(random: Random) -> str:
    return f"for (int k = 0; k < (b & 15); ++k) r += (long)(a + k * {random.choice(['c', '1', '1000'])});"


# An index that overflows. Those that are not read give their distance from the table, so nothing need be that large.

@kind
def overflow_in_index(random: Random) -> str:
    return f"r = &table[{random.choice(['a * b + c', 'a + b', 'a * 4096 + t'])}] - table;"


@kind
def overflow_in_index_plus_constant(random: Random) -> str:
    return f"r = &table[a + {small(random)}] - &table[a];"


@kind
def overflow_in_index_of_positives(random: Random) -> str:
    return f"r = &table[(a & 0xfffff) * {random.choice(['(b & 0xfffff)', '4096', '50000'])} + t] - table;"


@kind
def overflow_in_index_in_loop(random: Random) -> str:
    index = random.choice(["a + k", "k * c + t", "a + k * c"])
    return f"for (int k = 0; k < (b & 15); ++k) r += &table[{index}] - table;"


@kind
def overflow_in_index_read_in_loop(random: Random) -> str:
    """The product wraps to 0, so a GPU reads within the table."""
    shift = random.randint(2, 4)
    return (f"const int width = (a & 1) << {32 - shift};\n"
            f"for (int row = 0; row < (b & {random.choice([63, 255])}); row += {2 ** shift})\n"
            f"  r += table[row * width + t];")


@kind
def overflow_in_index_written_in_loop(random: Random) -> str:
    shift = random.randint(2, 4)
    return (f"int v[4] = {{}}; const int width = (a & 1) << {32 - shift};\n"
            f"for (int row = 0; row < (b & 63); row += {2 ** shift}) v[row * width + (c & 3)] += row;\nr = v[c & 3];")
