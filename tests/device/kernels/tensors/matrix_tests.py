"""Matrix multiply-accumulates in every spelling, against products that the host computes.

Elements are small integers, so every sum is exact in every format.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from support import (
    USES_SPVGEN,
    build,
    expect,
    has_extension,
    launch,
    require,
    sub_group_sizes,
    test,
)

HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
INTEGERS = ["i8", "u8", "i4", "u4", "i2", "u2"]
SIZES = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4}
SPACING = 1024  # bytes from one operand to the next


def native_width():
    require(has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    return min(sub_group_sizes())


def bits_of(form):
    return int(form.lstrip("iubtf"))


def encode(values, form):
    """Packs the last axis into bytes."""
    if form == "f16":
        return values.astype(np.float16).view(np.uint8)
    if form == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).view(np.uint8)
    if form in ("tf32", "f32", "i32"):
        return values.astype(np.int32 if form == "i32" else np.float32).view(np.uint8)
    bits = bits_of(form)
    fields = (values & (1 << bits) - 1).reshape(*values.shape[:-1], -1, 8 // bits)
    return (fields << bits * np.arange(8 // bits)).sum(-1).astype(np.uint8)


def encode_b(values, form):
    """Each dword has the next few elements of a column."""
    columns = encode(np.ascontiguousarray(values.T), form).view(np.uint32)
    return np.ascontiguousarray(columns.T).view(np.uint8)


def elements(random, form, shape):
    if "f" in form:
        return random.randint(-3, 4, shape)
    least = -(1 << bits_of(form) - 1) if form[0] == "i" else 0
    return random.randint(least, least + (1 << bits_of(form)), shape)


def vector(scalar, count):
    return scalar + (str(count) if count > 1 else "")


@dataclass
class Product:
    a: str
    b: str
    rows: int
    call: str  # with {a}, {b} and {c}
    c: str = ""
    result: str = ""
    is_split: bool = False
    declared: str = ""  # the same with their types, if no header declares it

    def __post_init__(self):
        self.c = self.c or ("f32" if "f" in self.a else "i32")
        self.result = self.result or self.c
        self.depth = 256 // max(bits_of(self.a), bits_of(self.b), 4)

    def types(self, columns, width):
        """The scalar type and the components of A, B, C and the result."""
        sums = {"i32": "int", "f32": "float", "f16": "half", "bf16": "short"}
        a = {8: "char", 16: "short", 32: "int"}.get(self.depth * bits_of(self.a) // columns)
        a_count, share = self.rows // (1 + self.is_split), width // columns
        if self.a == "tf32":
            a, a_count = "float", (self.rows + 1) // 2
        b = "float" if self.b == "tf32" else "int"
        signs = ["u" * (form[0] == "u" and "matrix_mad" in self.call) for form in (self.a, self.b)]
        return [(signs[0] + a, max(a_count // share, 1)),
                (signs[1] + b, self.depth * bits_of(self.b) // 32 // share),
                (sums[self.c], self.rows // share), (sums[self.result], self.rows // share)]

    def fits(self, columns):
        a_bits = self.depth * bits_of(self.a)
        return a_bits >= 8 * columns and (not self.is_split or self.rows * a_bits >= 512)


def function(a, b, rows, sums="", is_split=False):
    depth = Product(a, b, rows, "").depth
    name = f"intel_sub_group_{a}_{b}{'_split' * is_split}_matrix_mad_k{depth}"
    return Product(a, b, rows, name + "({a}, {b}, {c})", sums, is_split=is_split)


def statement(index, product, columns, width):
    """Returns its declaration and its code."""
    types = product.types(columns, width)
    places = [f"((global {scalar} *)(data + {(4 * index + i) * SPACING}))"
              for i, (scalar, _) in enumerate(types)]
    names = dict(zip("abcr", (vector(*each) for each in types)))
    loads = [", ".join(f"{place}[{i * width} + lane]" for i in range(count))
             for place, (_, count) in zip(places, types)]
    operands = {name: f"({names[name]})({each})" for name, each in zip("abc", loads)}
    stores = "".join(f"{places[3]}[{i * width} + lane] = r{f'.s{i}' * (types[3][1] > 1)};"
                     for i in range(types[3][1]))
    return (product.declared.format(**names),
            f"{{ {names['r']} r = {product.call.format(**operands)}; {stores} }}\n")


def check(products, width=None):
    """Two sub-groups run, since a split product takes both."""
    columns = native_width()
    width = width or columns
    products = [product for product in products if product.fits(columns)]
    declarations, code = zip(*(statement(*each, columns, width) for each in enumerate(products)))
    data = np.zeros((2, len(products), 4, SPACING), np.uint8)
    random, wanted = np.random.RandomState(1), data.copy()
    for index, product in enumerate(products):
        a = elements(random, product.a, (product.rows, product.depth))
        for group in range(2):
            b = elements(random, product.b, (product.depth, columns))
            c = random.randint(-9, 10, (product.rows, columns))
            own = np.split(a, 2)[group] if product.is_split else a
            for i, raw in enumerate([encode(own, product.a), encode_b(b, product.b),
                                     encode(c, product.c), encode(a @ b + c, product.result)]):
                for target in (data, wanted)[i // 3:]:
                    target[group, index, i, :raw.size] = raw.ravel()
    launch(build(f"""{HALF}{"".join(declarations)}
        __attribute__((intel_reqd_sub_group_size({width})))
        kernel void TEST(global uchar *data) {{
            uint lane = get_sub_group_local_id();
            data += get_sub_group_id() * {data[0].size};
            {"".join(code)}
        }}"""), 2 * width, 2 * width, data)
    for index, product in enumerate(products):
        expect(data[:, index], wanted[:, index], f"{product.call} of {product.rows} rows")


def integer_pairs(row_counts):
    """Every pair of types, and every pair of sizes with every count of rows."""
    for index, (a, b) in enumerate(itertools.product(INTEGERS, INTEGERS)):
        yield a, b, row_counts[(index // 6 % 2 * 2 + index % 2) % len(row_counts)]


@test
def matrix_functions_of_integers():
    check(function(*each) for each in integer_pairs([1, 2, 4, 8]))


@test
def matrix_functions_of_floats():
    forms = [("f16", "f32"), ("bf16", "f32")]
    if native_width() == 16:
        forms += [("f16", "f16"), ("bf16", "bf16")]
    if has_extension("cl_intel_subgroup_matrix_multiply_accumulate_tf32"):
        forms += [("tf32", "f32")]
    check(function(form, form, rows, sums) for form, sums in forms for rows in (1, 2, 4, 8))


@test
def split_matrix_functions():
    require(has_extension("cl_intel_subgroup_split_matrix_multiply_accumulate"))
    floats = [(form, form, rows) for form in ("f16", "bf16") for rows in (2, 4, 8)]
    pairs = [each for each in integer_pairs([2, 4, 8, 8]) if "8" in each[0] and "8" in each[1]]
    check(function(*each, is_split=True) for each in [*pairs, *floats])


def builtin(a, b, rows, c="", result="", lanes="", is_split=False):
    words = {"f16": "hf", "bf16": "bf", "f32": "f"}
    product = Product(a, b, rows, "", c, result, is_split)
    forms = [product.result, product.c] * bool(lanes and "f" in a) + [a, b]
    suffix = "_".join(words.get(form, form.replace("i", "s")) for form in forms)
    name = f"__builtin_IB_sub_group{lanes}_{'if'['f' in a]}dpas{'w' * is_split}_{suffix}_8_{rows}"
    product.call = name + "({c}, {a}, {b})"
    product.declared = "{r} " + name + "({c}, {a}, {b});\n"
    return product


@test
def matrix_builtins_of_igc():
    lanes = "16" * (native_width() == 16)
    products = [builtin(a, b, rows, lanes=lanes)
                for a, b, rows in [("i8", "u4", 8), ("u4", "i4", 3), ("f16", "f16", 3),
                                   ("bf16", "bf16", 1)]]
    if lanes:
        products += [builtin(form, form, rows, *sums, lanes) for form in ("f16", "bf16")
                     for rows, sums in [(8, (form, "f32")), (1, ("f32", form)), (4, ("f32", form))]]
    elif has_extension("cl_intel_subgroup_split_matrix_multiply_accumulate"):
        products += [builtin("i8", "i8", 8, is_split=True), builtin("f16", "f16", 4, is_split=True)]
    check(products)


def instruction(a, b, rows, sums=""):
    formats = {"8": 0x10, "4": 0x40, "tf32": 0x100, "f16": 0x400, "bf16": 0x1000}
    product = Product(a, b, rows, "", sums)
    operands = sum((formats[form.lstrip("iu")] | (form[0] == "i")) << shift
                   for shift, form in enumerate((a, b))) | 0xc * (sums == "bf16")
    name = "__spirv_SubgroupMatrixMultiplyAccumulateINTEL"
    product.call = f"{name}({product.depth}, {{a}}, {{b}}, {{c}}, {operands})"
    product.declared = "{r} __attribute__((overloadable)) " + name + "(int, {a}, {b}, {c}, int);\n"
    return product


def instructions(row_counts):
    forms = [("i8", "u8", ""), ("u4", "i4", ""), ("f16", "f16", ""), ("bf16", "bf16", "")]
    if native_width() == 16:
        forms += [("f16", "f16", "f16"), ("bf16", "bf16", "bf16")]
    return [instruction(a, b, rows, sums) for a, b, sums in forms for rows in row_counts]


@test
def matrix_instruction_of_spirv():
    products = instructions([1, 8])
    if has_extension("cl_intel_subgroup_matrix_multiply_accumulate_tf32"):
        products += [instruction("tf32", "tf32", rows) for rows in (1, 8)]
    check(products)


@test
def matrices_in_a_sub_group_of_twice_the_width():
    require(native_width() == 16)
    check(instructions([2, 8]), 32)


def expect_refusal(size, statement, words, declared=""):
    try:
        build(f"""{declared} __attribute__((intel_reqd_sub_group_size({size})))
            kernel void TEST(global int8 *p) {{ int8 b = p[1], c = p[2]; *p = {statement}; }}""")
    except RuntimeError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"{statement} was built for a sub-group of {size}")


@test
def matrices_of_the_wrong_shape_are_refused():
    require(USES_SPVGEN)
    width = native_width()
    right, wrong = ("*p", "as_short8(p->lo)")[::1 if width == 8 else -1]
    expect_refusal(2 * width, f"intel_sub_group_i8_i8_matrix_mad_k32({right}, b, c)",
                   f"matrix C is shaped for a sub-group size of {width}")
    expect_refusal(width, f"intel_sub_group_i8_i8_matrix_mad_k32({wrong}, b, c)", "matrix A has")
    name = "__spirv_SubgroupMatrixMultiplyAccumulateINTEL"
    declared = f"int8 __attribute__((overloadable)) {name}(int, int8, int8, int8, int);"
    for depth, operands, words in [(16, 0x30, "K Dim must be the constant 32"),
                                   (32, 0x10, "must give matrix B one of the formats"),
                                   (32, 0x34, "matrix C must have 32 bits")]:
        expect_refusal(width, f"{name}({depth}, b, b, c, {operands})", words, declared)
