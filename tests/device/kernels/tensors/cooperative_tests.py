"""Cooperative matrices against the host. With IGC, the cases that it has built-ins for run."""

import itertools

import numpy as np
from cooperative_modules import (
    ACCUMULATOR, COLUMN_MAJOR, PACKED, ROW_MAJOR, SUBGROUP, A, B, Matrix, Module,
)
from support import (
    USES_SPVGEN, build, expect, has_extension, launch, require, sub_group_sizes, test,
)

TYPES = {"s8": np.int8, "u8": np.uint8, "s32": np.int32, "bf16": np.uint16, "f16": np.float16,
         "f32": np.float32, "tf32": np.float32}
LINES, STRIDE = 72, 144  # of every buffer; a matrix starts at line 4
random = np.random.RandomState(1)


def native():
    require(has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    return min(sub_group_sizes())


def encoded(values, element):
    if element in ("bf16", "b16"):
        return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return np.asarray(values).astype(TYPES[element])


def numbers(element, shape, most=100):
    return random.randint(0 if element == "u8" else -most, most + 1, shape) + (
        100 if element == "u8" else 0)


def in_layout(values, matrix, layout):
    packing = 4 // matrix.element_bytes
    if layout == PACKED:
        return values.reshape(-1, packing, matrix.columns).swapaxes(1, 2).reshape(
            -1, packing * matrix.columns)
    return values.T if layout == COLUMN_MAJOR else values


def memory(element, lines=None, y=0, x=0, stride=STRIDE):
    """A buffer of sevens, but for those lines."""
    array = encoded(np.full((LINES, stride), 7), element)
    if lines is not None:
        array[y:y + lines.shape[0], x:x + lines.shape[1]] = encoded(lines, element)
    return array


def run(cases, write, check):
    """One module has a kernel for every case."""
    module = Module()
    for index, case in enumerate(cases):
        write(module, f"k{index}", *case)
        module.end()
    program = build(module.assemble())
    for index, case in enumerate(cases):
        def start(lanes, *buffers, number=STRIDE, name=f"k{index}"):
            launch(program, lanes, lanes, *buffers, np.int64(number), name=name)
        try:
            check(start, *case)
        except AssertionError as error:
            raise AssertionError(f"{case}: {error}") from None


# ---- Products ----

def factors(a, b, c, d, m, n, k):
    return (Matrix(a, m, k, A), Matrix(b, k, n, B), Matrix(c, m, n, ACCUMULATOR),
            Matrix(d, m, n, ACCUMULATOR))


def operands(a, b, c, d):
    return ((a.element == "s8") | (b.element == "s8") << 1 | (a.element == "bf16") << 6
            | (c.element == "bf16") << 7 | (d.element == "bf16") << 8)


def b_layout(b):
    return PACKED if b.element_bytes < 4 else ROW_MAJOR


def write_product(module, name, lanes, *shape):
    matrices = a, b, c, d = factors(*shape)
    *buffers, stride = module.kernel(name, lanes, *(matrix.element for matrix in matrices))
    loaded = [module.load(matrix, buffer, stride, layout) for matrix, buffer, layout
              in zip((a, b, c), buffers, (ROW_MAJOR, b_layout(b), ROW_MAJOR))]
    module.store(module.get("MulAdd", module.type(d), *loaded, operands(*matrices)), buffers[3],
                 stride)


def check_product(start, lanes, *shape):
    a, b, c, d = factors(*shape)
    most = 100 if c.element == "s32" else 2  # so that even bfloat16 is exact
    x, y, z = (numbers(m.element, (m.rows, m.columns), most) for m in (a, b, c))
    out = memory(d.element)
    start(lanes or native(), memory(a.element, x), memory(b.element, in_layout(y, b, b_layout(b))),
          memory(c.element, z), out)
    expect(out, memory(d.element, x @ y + z))


def float_types(has_short_sums):
    return [(source, source, *sums) for source in ("f16", "bf16") for sums in
            itertools.product(["f32", source] if has_short_sums else ["f32"], repeat=2)]


def small_products(lanes, rows):
    n = native()
    cases = [(lanes, a, b, "s32", "s32", m, n, 32)
             for a, b in itertools.product(["s8", "u8"], repeat=2) for m in rows]
    cases += [(lanes, *types, m, n, 16) for types in float_types(n == 16) for m in rows
              if USES_SPVGEN or types[2:] == ("f32", "f32") or (m in (1, 8) and lanes != 32)]
    cases += [(lanes, "b16", "b16", "f32", "f32", 8, n, 16)] * USES_SPVGEN
    return cases + [(lanes, "tf32", "tf32", "f32", "f32", m, n, 8) for m in rows
                    if n == 16 and (USES_SPVGEN or m == 8)]


@test
def products():
    run(small_products(None, range(1, 9)), write_product, check_product)


@test
def products_in_sub_groups_of_32():
    require(native() == 16)
    run(small_products(32, range(1, 9) if USES_SPVGEN else [8]), write_product, check_product)


@test
def large_products():
    is_wide = native() == 16
    shapes = [(16, 16, 16), (1, 64, 16), (1, 64, 32), (32, 64, 16), (32, 64, 32)]
    cases = [(None, *types, *shape) for types in float_types(is_wide)
             for shape in (shapes if is_wide else [(32, 32, 16)])
             if USES_SPVGEN or types[3] == "f32" or shape[0] != 16]  # IGC's block is too high
    if is_wide and USES_SPVGEN:
        cases += [(32, "bf16", "bf16", "f32", "f32", *shape) for shape in shapes]
    run(cases, write_product, check_product)


@test
def saturating_products():
    """IGC ignores the operand."""
    require(USES_SPVGEN)
    a, b, c, _ = factors("s8", "s8", "s32", "s32", 8, native(), 32)

    def write(module, name, is_signed):
        *buffers, stride = module.kernel(name, None, "s8", "s8", "s32")
        loaded = [module.load(m, buffer, stride) for m, buffer in zip((a, b, c), buffers)]
        module.store(module.get("MulAdd", module.type(c), *loaded, 0x13 | 0xc * is_signed),
                     buffers[2], stride)

    def check(start, is_signed):
        limits = [-2**31, 2**31 - 1] if is_signed else [0, 2**32 - 1]
        x, y = numbers("s8", (8, 32)), numbers("s8", (32, c.columns))
        z = random.choice(limits, (8, c.columns))
        out = memory("s32", z)
        start(native(), memory("s8", x), memory("s8", y), out)
        expect(out, memory("s32", np.clip(x @ y + z, *limits)))

    run([(True,), (False,)], write, check)


@test
def the_first_joint_matrices():
    require(USES_SPVGEN)  # the current IGC misreads their types
    n = native()

    def write(module, name, mad, a, b):
        *buffers, stride = module.kernel(name, None, a, b, "s32")
        scope, loaded = module.number(SUBGROUP), []
        for matrix, buffer, layout in zip(factors(a, b, "s32", "s32", 8, n, 32), buffers,
                                          (ROW_MAJOR, PACKED, ROW_MAJOR)):
            result = module.joint_type(matrix, layout)
            loaded.append(module.get("JointLoad", result, buffer, stride, module.number(layout),
                                     scope))
        module.do("JointStore", buffers[2], module.get(mad, result, *loaded, scope), stride,
                  module.number(ROW_MAJOR), scope)

    def check(start, _, a, b):
        x, y, z = numbers(a, (8, 32)), numbers(b, (32, n)), numbers("s32", (8, n))
        out = memory("s32", z)
        start(n, memory(a, x), memory(b, in_layout(y, Matrix(b, 32, n, B), PACKED)), out)
        expect(out, memory("s32", x @ y + z))

    run([("JointMad", "s8", "s8"), ("JointSUMad", "s8", "u8"), ("JointUSMad", "u8", "s8"),
         ("JointUUMad", "u8", "u8")], write, check)


# ---- Loads, stores and the spread over the lanes ----

def coordinates(matrix, lanes):
    """Of each lane's elements, in their order: [element, lane, row or column]."""
    if matrix.use == B:
        packing = 4 // matrix.element_bytes
        strips = [[[(row + k, column) for k in range(packing)]
                   for row in range(0, matrix.rows, packing) for column in range(x, x + native())]
                  for x in range(0, matrix.columns, native())]
    else:
        width = 32 // matrix.element_bytes if matrix.use == A else native()
        packing = max(width // native(), 1)
        rows = -(-matrix.rows * width // packing // lanes) * lanes * packing // width
        strips = [[[(row, column + k) for k in range(packing)]
                   for row in range(rows) for column in range(x, x + width, packing)]
                  for x in range(0, matrix.columns, width)]
    return np.array(strips).reshape(-1, lanes, packing, 2).swapaxes(1, 2).reshape(-1, lanes, 2)


def has_coordinates(matrix):
    is_one_tile = matrix.columns * matrix.element_bytes == 32 if matrix.use == A else (
        matrix.columns == native())
    return USES_SPVGEN or (is_one_tile and matrix.element != "tf32" and matrix.rows >= 8
                           and matrix.rows < 32 and (matrix.use, matrix.element_bytes) != (2, 2))


def dump_elements(module, matrix, value, lanes, elements, places):
    """In a loop, as joint_matrix_apply does."""
    kind, pair = module.scalar(matrix.element), module.declare(f"OpTypeVector {module.int} 2")
    variable = module.variable(module.type(matrix))
    before, loop, after = (module.new_name() for _ in range(3))
    module.do("OpStore", variable, value, "OpBranch", before)
    module.label(before)
    length, following = module.get("Length", module.int, module.type(matrix)), module.new_name()
    module.do("OpBranch", loop)
    module.label(loop)
    index = module.get("OpPhi", module.int, module.number(0), before, following, loop)
    at = module.get("OpIAdd", module.int, module.lane(),
                    module.get("OpIMul", module.int, index, module.number(lanes)))
    element = module.get("OpAccessChain", module.pointer(kind), variable, index)
    module.do("OpStore", module.at(elements, matrix.element, at),
              module.get("OpLoad", kind, element))
    if has_coordinates(matrix):
        pointer = module.pointer(pair, "CrossWorkgroup")
        module.do("OpStore", module.get("OpPtrAccessChain", pointer,
                                        module.get("OpBitcast", pointer, places), at),
                  module.get("Coordinates", pair, value, index))
    module.do(f"{following} = OpIAdd", module.int, index, module.number(1))
    module.do("OpBranchConditional", module.get("OpULessThan", module.bool, following, length),
              loop, after)
    module.label(after)


def geometry(matrix, layout, how):
    """The stride, the first line and the first element."""
    if how == "dense":
        return in_layout(np.zeros((matrix.rows, matrix.columns)), matrix, layout).shape[1], 4, 0
    return (STRIDE + 1, 4, 3) if how == "odd" else (STRIDE, 4, 16)


def write_move(module, name, lanes, matrix, layout, how):
    element = matrix.element
    source, target, elements, places, given = module.kernel(name, lanes, *[element] * 3, "s32")
    stride, y, x = geometry(matrix, layout, how)
    count, pointers, storage = LINES * stride, [source, target], "CrossWorkgroup"
    if "local" in how:
        count = (y + max(matrix.rows, matrix.columns * (layout == COLUMN_MAJOR))) * stride
        tile, storage = module.local_array(element, count), "Workgroup"
        module.copy(tile, source, count)
        pointers = [tile, tile]
    pointers = [module.at(p, element, module.number(y * stride + x), storage) for p in pointers]
    if "generic" in how:
        generic = module.pointer(module.scalar(element), "Generic")
        pointers = [module.get("OpPtrCastToGeneric", generic, pointer) for pointer in pointers]
    known = module.number(stride, "s64") if how in ("dense", "odd") else given
    chosen = module.number(layout)
    if how == "any layout":
        chosen = module.get("OpUConvert", module.int, module.get(
            "OpISub", module.long, given, module.number(stride - layout, "s64")))
    value = module.get("Load", module.type(matrix), pointers[0], chosen, known)
    dump_elements(module, matrix, value, lanes, elements, places)
    if "local" in how:
        module.copy(tile, target, count)
    module.do("Store", pointers[1], value, chosen, known)
    if "local" in how:
        module.copy(target, tile, count)


def check_move(start, lanes, matrix, layout, how):
    stride, y, x = geometry(matrix, layout, how)
    values, wanted = numbers(matrix.element, (matrix.rows, matrix.columns)), coordinates(
        matrix, lanes)
    source = memory(matrix.element, in_layout(values, matrix, layout), y, x, stride)
    target, places = memory(matrix.element, stride=stride), np.full((200, lanes, 2), -1, np.int32)
    elements = encoded(np.full((200, lanes), 7), matrix.element)
    start(lanes, source, target, elements, places)
    padded = encoded(np.pad(values, ((0, 4), (0, 0))), matrix.element)
    expect(elements[:len(wanted)], padded[wanted[..., 0], wanted[..., 1]], "element")
    expect(elements[len(wanted):], encoded(7, matrix.element), "past the length")
    if has_coordinates(matrix):
        expect(places[:len(wanted)], wanted, "coordinate")
    expect(target, source, "stored")


def tiles(n):
    kinds = [("s8", 32), ("f16", 16)] + [("tf32", 8)] * (n == 16)
    return [*(Matrix(element, 8, k, A) for element, k in kinds),
            *(Matrix(element, k, n, B) for element, k in kinds), Matrix("f32", 8, n, ACCUMULATOR)]


def other_shapes(n):
    short = [Matrix("s8", 3, 32, A), Matrix("bf16", 5, 16, A), Matrix("s32", 7, n, ACCUMULATOR),
             Matrix("f32", 2, n, ACCUMULATOR)]
    if n == 8:
        return [*short, Matrix("f16", 32, 16, A), Matrix("f16", 16, 32, B),
                Matrix("f32", 32, 32, ACCUMULATOR)]
    return [*short, Matrix("f16", 32, 32, A), Matrix("f16", 1, 32, A), Matrix("bf16", 32, 64, B),
            Matrix("f32", 1, 64, ACCUMULATOR),
            Matrix("f16", 16 if USES_SPVGEN else 8, 16, ACCUMULATOR),  # IGC's block is too high
            Matrix("f32", 32, 64, ACCUMULATOR)]


def layouts(matrix):
    """IGC can load and store fewer."""
    if USES_SPVGEN:
        return [ROW_MAJOR, COLUMN_MAJOR] + [PACKED] * (matrix.use == B)
    if matrix not in tiles(native()) or matrix.element == "tf32":
        return [b_layout(matrix) if matrix.use == B else ROW_MAJOR]
    return ([COLUMN_MAJOR] * (matrix.use != A or native() == 16) + [PACKED] * (matrix.use == B)
            + [ROW_MAJOR] * (matrix != Matrix("s8", 32, 8, B)))


def check_moves(lanes, matrices, *ways):
    run([(lanes, matrix, layout, how) for matrix in matrices for layout in layouts(matrix)
         for how in ways], write_move, check_move)


@test
def moves_of_tiles():
    check_moves(native(), tiles(native()), "global", "local")


@test
def moves_of_other_shapes():
    check_moves(native(), other_shapes(native()), "global", "local")


@test
def moves_through_generic_pointers():
    check_moves(native(), tiles(native()), "generic", "generic local")


@test
def moves_that_igc_cannot_do():
    require(USES_SPVGEN)
    check_moves(native(), tiles(native()), "dense", "odd", "any layout")


@test
def moves_in_sub_groups_of_32():
    require(native() == 16)
    check_moves(32, tiles(16) + other_shapes(16)[:7] * USES_SPVGEN, "global", "local")


@test
def checked_accesses():
    """The matrix overhangs the bottom right corner of 40 lines of 64 elements, or the top left."""
    n, height, width = native(), 40, 64
    require(n == 16 or USES_SPVGEN)

    def write(module, name, matrix, layout, y, x):
        source, seen, target, stride = module.kernel(name, n, *[matrix.element] * 3)
        where = [module.number(value % 2**32) for value in (y, x)]
        bounds = [module.number(value) for value in (layout, height, width)]
        if USES_SPVGEN:  # IGC needs to see where the pointer comes from
            module.do("Prefetch", source, module.number(8), module.number(16), 0,
                      module.number(ROW_MAJOR), stride)
        value = module.get("LoadChecked", module.type(matrix), source, *where, *bounds, stride)
        module.store(value, seen, stride, layout)
        module.do("StoreChecked", target, *where, value, *bounds, stride)

    def check(start, matrix, layout, y, x):
        values = numbers(matrix.element, (height, width))
        lines, length = in_layout(np.zeros((matrix.rows, matrix.columns)), matrix, layout).shape
        window = np.pad(values, 128)[128 + y:, 128 + x:][:lines, :length]
        seen, target = memory(matrix.element), memory(matrix.element)
        start(n, memory(matrix.element, values), seen, target)
        expect(seen, memory(matrix.element, window), "loaded")
        expect(target, memory(matrix.element, values[max(y, 0):y + lines, max(x, 0):x + length],
                              max(y, 0), max(x, 0)), "stored")

    large = other_shapes(n)[-1:]
    run([(matrix, layout, *corner) for matrix in tiles(n) + large for layout in layouts(matrix)
         for corner in [(35, 60), (-3, -4)][:1 + (matrix not in large)]
         if USES_SPVGEN or layout == (b_layout(matrix) if matrix.use == B else ROW_MAJOR)],
        write, check)


@test
def fills():
    def write(module, name, matrix, way):
        out, stride = module.kernel(name, None, matrix.element)
        kind, three = module.type(matrix), module.number(3, matrix.element)
        value = (module.declare(f"OpConstantComposite {kind} {three}") if way == "constant"
                 else module.get("OpCompositeConstruct", kind, three) if way == "computed"
                 else module.get("ConstructChecked", kind, *map(module.number, (8, 16, 13, 22)),
                                 three))
        module.store(value, out, stride, layouts(matrix)[-1])

    def check(start, matrix, way):
        out, values = memory(matrix.element), np.full((matrix.rows, matrix.columns), 3)
        if way == "checked":
            values[5:] = values[:, 6:] = 0
        start(native(), out)
        expect(out, memory(matrix.element, in_layout(values, matrix, layouts(matrix)[-1])))

    run([(matrix, way) for matrix in tiles(native()) for way in ("constant", "computed", "checked")
         if USES_SPVGEN or way == "computed" or (way, matrix.use) == ("checked", ACCUMULATOR)],
        write, check)


# ---- Matrices as values ----

@test
def element_wise_instructions():
    """IGC has none of them."""
    require(USES_SPVGEN)
    n = native()
    models = {"Negate": lambda x, _: -x, "Add": np.add, "Sub": np.subtract, "Mul": np.multiply,
              "Div": np.floor_divide, "TimesScalar": lambda x, _: 3 * x, "Convert": lambda x, _: x}

    def write(module, name, matrix, opcode, result):
        left, right, out, stride = module.kernel(name, None, *[matrix.element] * 2, result)
        x, y = module.load(matrix, left, stride), module.load(matrix, right, stride)
        more = ([module.number(3, result)] if "Scalar" in opcode
                else [] if "Negate" in opcode or "Convert" in opcode else [y])
        kind = module.type(Matrix(result, matrix.rows, matrix.columns, matrix.use))
        module.store(module.get(opcode, kind, x, *more), out, stride)

    def check(start, matrix, opcode, result):
        y = random.choice([-2, 1, 4], (matrix.rows, matrix.columns))
        x, out = y * numbers("s8", y.shape, 6), memory(result)
        start(n, memory(matrix.element, x), memory(matrix.element, y), out)
        expect(out, memory(result, next(models[key] for key in models if key in opcode)(x, y)))

    floats = ["OpFNegate", "OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpMatrixTimesScalar"]
    integers = ["OpSNegate", "OpIAdd", "OpISub", "OpIMul", "OpSDiv", "OpMatrixTimesScalar"]
    sums, whole = Matrix("f32", 8, n, ACCUMULATOR), Matrix("s32", 8, n, ACCUMULATOR)
    run([*((m, op, m.element) for m in (sums, Matrix("f16", 16, n, B)) for op in floats),
         *((m, op, m.element) for m in (whole, Matrix("s8", 8, 32, A)) for op in integers),
         (Matrix("b16", 16, n, B), "OpFAdd", "b16"), (sums, "OpFConvert", "b16"),
         (sums, "OpFConvert", "f16"), (sums, "OpConvertFToS", "s32"),
         (whole, "OpConvertSToF", "f32"), (whole, "OpSConvert", "s8")], write, check)


@test
def matrices_in_variables_and_calls():
    """LLVM reaches an array's second matrix by adding 8 bytes."""
    require(USES_SPVGEN)
    matrix = Matrix("f32", 32, 4 * native(), ACCUMULATOR)
    module = Module()
    kind, real = module.type(matrix), module.scalar("f32")
    helper, value, pointer = module.function(kind, [kind, module.pointer(kind)], "DontInline")
    first = module.get("OpCompositeExtract", real, value, 0)
    module.do("OpStore", module.get("OpAccessChain", module.pointer(real), pointer,
                                    module.number(1)), first)
    module.end(module.get("OpFAdd", kind, value, value))

    source, out, stride = module.kernel("k", None, "f32", "f32")
    holder = module.declare(f"OpTypeStruct {module.int} {module.array(kind, 2)}")
    variable, copy = module.variable(holder), module.variable(holder)
    loaded, byte = module.load(matrix, source, stride), module.pointer(module.scalar("s8"))
    second = module.get("OpBitcast", module.pointer(kind), module.at(
        module.get("OpBitcast", byte, variable), "s8", module.number(16), "Function"))
    module.do("OpStore", second, loaded)
    module.do("OpStore", module.get("OpAccessChain", module.pointer(kind), variable,
                                    module.number(1), module.number(0)),
              module.get("OpFunctionCall", kind, helper, loaded, second))
    module.do("OpCopyMemory", copy, variable)
    module.do("OpStore", variable, module.declare(f"OpConstantNull {holder}"))
    one = module.get("OpISub", module.long, stride, module.number(STRIDE - 1, "s64"))
    edited = module.get("OpLoad", kind, module.get("OpAccessChain", module.pointer(kind), copy,
                                                   module.number(1), one))
    doubled = module.get("OpCompositeExtract", kind, module.get("OpLoad", holder, copy), 1, 0)
    module.store(module.get("OpFAdd", kind, edited, doubled), out, stride)
    module.end()

    x, result = numbers("f32", (matrix.rows, matrix.columns)), memory("f32")
    launch(build(module.assemble()), native(), native(), memory("f32", x), result,
           np.int64(STRIDE), name="k")
    wanted = 3 * x
    wanted[1, :native()] += (x[0] - x[1])[:native()]
    expect(result, memory("f32", wanted))
