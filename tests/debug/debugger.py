"""Reads variables and backtraces from a stopped thread, by a zebin's DWARF, as Intel's gdb would.

It knows nothing of spvgen, and reads IGC's binaries too. A value is a list of bytes, with None for
each that is optimised out.
"""

import bisect
import io
import operator
import struct
from dataclasses import dataclass, field
from typing import Callable

from elftools.elf.elffile import ELFFile

SECTION_SPACING = 1 << 24
SCRATCH_BASE, FIRST_GRF = 6, 16
SCRATCH_ADDRESS = 1 << 56
MASK = (1 << 64) - 1
BINARY = {0x1A: operator.and_, 0x1C: operator.sub, 0x1E: operator.mul, 0x21: operator.or_,
          0x22: operator.add, 0x24: operator.lshift, 0x25: operator.rshift, 0x29: operator.eq,
          0x2A: operator.ge, 0x2D: operator.lt}
FIXED_CONSTANTS = dict(zip(range(0x08, 0x10), "BbHhIiQq")) | {0x03: "Q"}
SCOPES = {"DW_TAG_subprogram", "DW_TAG_inlined_subroutine", "DW_TAG_lexical_block"}


def load(zebin):
    """Places the sections and applies the relocations, as the driver does for a debugger."""
    elf, image = ELFFile(io.BytesIO(zebin)), bytearray(zebin)
    sections = list(elf.iter_sections())
    addresses = [number * SECTION_SPACING if section.name.startswith((".text", ".data")) else 0
                 for number, section in enumerate(sections)]
    by_name = {section.name: address for section, address in zip(sections, addresses)}
    symbols = elf.get_section_by_name(".symtab")
    for table in sections:
        if not table.name.startswith(".rela.debug"):
            continue
        for entry in table.iter_relocations():
            symbol = symbols.get_symbol(entry["r_info_sym"])
            base = addresses[symbol["st_shndx"]] or by_name.get(symbol.name, 0)
            struct.pack_into({1: "<Q", 2: "<I"}[entry["r_info_type"]], image,
                             sections[table["sh_info"]]["sh_offset"] + entry["r_offset"],
                             base + symbol["st_value"] + entry["r_addend"])
        header = elf["e_shoff"] + sections.index(table) * elf["e_shentsize"]
        struct.pack_into("<I", image, header + 4, 0)  # no tool is to apply them again
    return bytes(image), by_name


@dataclass
class Thread:
    """One lane's view of a stopped thread. `load_offset` is an ip less its address in the file."""

    lane: int
    load_offset: int
    grf_bytes: int
    registers: Callable[[int, int], bytes]
    scratch: Callable[[int, int], bytes]
    slm: Callable[[int, int], bytes]
    memory: Callable[[int, int], bytes]
    used: set[str] = field(default_factory=set)  # the kinds of place that have been read


@dataclass
class Frame:
    name: str
    line: int
    pc: int
    scopes: list[object]  # innermost first
    function: object  # the entry that has the code
    variables: dict[str, object] | None = None  # by name, once one is asked for


def attribute(die, name):
    """Follows an entry to the declaration that it is an instance of."""
    for link in ("DW_AT_abstract_origin", "DW_AT_specification"):
        if name not in die.attributes and link in die.attributes:
            return attribute(die.get_DIE_from_attribute(link), name)
    if name not in die.attributes:
        return None
    return die.get_DIE_from_attribute(name) if name == "DW_AT_type" else die.attributes[name].value


def name_of(die):
    return (attribute(die, "DW_AT_name") or b"").decode()


def without_names(type_):
    while type_.tag in ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type"):
        type_ = attribute(type_, "DW_AT_type")
    return type_


def size_of(type_):
    type_ = without_names(type_)
    if size := attribute(type_, "DW_AT_byte_size"):
        return size
    if type_.tag != "DW_TAG_array_type":
        return 8
    size = size_of(attribute(type_, "DW_AT_type"))
    for dimension in type_.iter_children():
        size *= attribute(dimension, "DW_AT_count")
    return size


def leb(code, is_signed):
    number = shift = 0
    while True:
        (byte,) = code.read(1)
        number, shift = number | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return number - (1 << shift) if is_signed and byte & 0x40 else number


def fixed(code, form):
    return struct.unpack("<" + form, code.read(struct.calcsize(form)))[0]


def return_rules(section):
    """The frames that start with a rule for the caller's ip. pyelftools misreads IGC's records."""
    code = io.BytesIO(section)
    while code.tell() < len(section):
        length, form = fixed(code, "I"), "i"
        if length == 0xFFFFFFFF:
            length, form = fixed(code, "Q"), "q"
        record = io.BytesIO(code.read(length))
        if fixed(record, form) != -1:
            first, size = fixed(record, "Q"), fixed(record, "Q")
            if record.read(2) == b"\x16\0":
                yield range(first, first + size), record.read(leb(record, False))


class Program:
    def __init__(self, zebin):
        self.image, self.addresses = load(zebin)
        self.elf = ELFFile(io.BytesIO(self.image))
        self.dwarf = self.elf.get_dwarf_info(relocate_dwarf_sections=False)
        self.units = list(self.dwarf.iter_CUs())
        self.outer = [die for unit in self.units for die in unit.get_top_DIE().iter_children()]
        rows = {}
        for unit in self.units:
            for entry in self.dwarf.line_program_for_CU(unit).get_entries():
                if entry.state and not entry.state.end_sequence:
                    rows[entry.state.address] = entry.state
        self.row_addresses = sorted(rows)
        self.rows, self.known_frames, self.known_lists = rows, {}, {}
        frames = self.elf.get_section_by_name(".debug_frame")
        self.returns = list(return_rules(frames.data() if frames else b""))

    def row_at(self, pc):
        index = bisect.bisect_right(self.row_addresses, pc)
        return self.rows[self.row_addresses[index - 1]] if index else None

    def line_at(self, pc):
        return row.line if (row := self.row_at(pc)) else 0

    @staticmethod
    def base_of(die):
        return die.cu.get_top_DIE().attributes["DW_AT_low_pc"].value

    def contains(self, die, pc):
        given = die.attributes
        if "DW_AT_ranges" in given:
            ranges = self.dwarf.range_lists().get_range_list_at_offset(given["DW_AT_ranges"].value)
            return any(r.begin_offset <= pc - self.base_of(die) < r.end_offset for r in ranges)
        if "DW_AT_low_pc" not in given:
            return False
        low, high = given["DW_AT_low_pc"].value, given["DW_AT_high_pc"]
        return low <= pc < high.value + (0 if high.form == "DW_FORM_addr" else low)

    def frames_at(self, pc):
        """The function at `pc` and the calls that are inlined there, innermost first."""
        if pc not in self.known_frames:
            chain, inner = [], self.outer
            while die := next((d for d in inner if d.tag in SCOPES and self.contains(d, pc)), None):
                chain.insert(0, die)
                inner = die.iter_children()
            frames, scopes, line = [], [], self.line_at(pc)
            for die in chain:
                scopes.append(die)
                if die.tag != "DW_TAG_lexical_block":
                    frames.append(Frame(name_of(die), line, pc, scopes, chain[-1]))
                    scopes, line = [], attribute(die, "DW_AT_call_line")
            self.known_frames[pc] = frames
        return self.known_frames[pc]

    def caller_of(self, thread, pc):
        """Only where no register must be restored. The address is within the call."""
        for addresses, expression in self.returns:
            if pc in addresses:
                return (self.compute(thread, None, expression) - thread.load_offset) % (1 << 32) - 1
        return None

    def backtrace(self, thread, pc):
        frames = []
        while pc is not None:
            frames += self.frames_at(pc)
            pc = self.caller_of(thread, pc)
        return frames

    def expression_at(self, die, name, pc):
        given = die.attributes.get(name)
        if given is None or given.form not in ("DW_FORM_sec_offset", "DW_FORM_data4"):
            return bytes(given.value) if given else b""
        if given.value not in self.known_lists:
            entries = self.dwarf.location_lists().get_location_list_at_offset(given.value)
            self.known_lists[given.value] = [
                (e.begin_offset, e.end_offset, bytes(e.loc_expr)) for e in entries]
        pc -= self.base_of(die)
        found = [code for first, end, code in self.known_lists[given.value] if first <= pc < end]
        return found[0] if found else b""

    def read(self, thread, address, size, is_local=False):
        if is_local:
            return thread.slm(address & 0xFFFFF, size)
        if address >> 56 == 1:
            thread.used.add("scratch")
            return thread.scratch(address - SCRATCH_ADDRESS, size)
        if address < self.elf.num_sections() * SECTION_SPACING:
            number, offset = divmod(address, SECTION_SPACING)
            return self.elf.get_section(number).data()[offset:offset + size]
        return thread.memory(address, size)

    @staticmethod
    def register_bits(thread, number, first_bit, bit_count):
        assert first_bit + bit_count <= 8 * thread.grf_bytes and number >= FIRST_GRF
        whole = thread.registers((number - FIRST_GRF) * thread.grf_bytes, thread.grf_bytes)
        thread.used.add("registers")
        return int.from_bytes(whole, "little") >> first_bit & (1 << bit_count) - 1

    def step(self, thread, frame, op, code, stack):
        """Runs one operation that only computes."""
        if op in FIXED_CONSTANTS:
            stack.append(fixed(code, FIXED_CONSTANTS[op]))
        elif op in (0x10, 0x11):
            stack.append(leb(code, op == 0x11))
        elif 0x30 <= op < 0x50:
            stack.append(op - 0x30)
        elif op in BINARY:
            stack[-2:] = [int(BINARY[op](*stack[-2:]))]
        elif op == 0x12:
            stack.append(stack[-1])
        elif op == 0x16:
            stack[-2:] = stack[:-3:-1]
        elif op == 0x1F:
            stack[-1] = -stack[-1]
        elif op == 0x23:
            stack[-1] += leb(code, False)
        elif op in (0x28, 0x2F):
            distance = fixed(code, "h")
            code.seek(distance if op == 0x2F or stack.pop() else 0, io.SEEK_CUR)
            return
        elif op in (0x06, 0x94):
            size = 8 if op == 0x06 else fixed(code, "B")
            stack[-1] = int.from_bytes(self.read(thread, stack[-1], size), "little")
        elif op == 0x70 + SCRATCH_BASE:
            stack.append(SCRATCH_ADDRESS + leb(code, True))
        elif op == 0x91:
            base = self.expression_at(frame.function, "DW_AT_frame_base", frame.pc)
            if not base:
                raise LookupError("no frame base")
            stack.append(self.compute(thread, frame, base) + leb(code, True))
        elif op == 0xED:
            stack.append(thread.lane)
        elif op == 0xFE:
            stack[-2:] = [self.register_bits(thread, *stack[-2:], fixed(code, "B"))]
        else:
            raise NotImplementedError(f"operation {op:#x} of {code.getvalue().hex()}")
        stack[-1] &= MASK

    def compute(self, thread, frame, expression):
        code, stack = io.BytesIO(expression), []
        while op := code.read(1):
            self.step(thread, frame, op[0], code, stack)
        return stack[-1]

    def evaluate(self, thread, frame, expression, size, is_local):
        code, value, stack, kind = io.BytesIO(expression), [], [], "memory"

        def piece(count, first_bit=0):
            if not stack:
                return [None] * count
            if kind == "memory":
                return list(self.read(thread, stack[-1], count, is_local))
            bits = stack[-1] >> first_bit if kind == "value" else self.register_bits(
                thread, stack[-1], first_bit, 8 * count)
            return list((bits & (1 << 8 * count) - 1).to_bytes(count, "little"))

        while op := code.read(1):
            if op[0] in (0x93, 0x9D):
                value += (piece(leb(code, False)) if op[0] == 0x93
                          else piece(leb(code, False) // 8, leb(code, False)))
                stack, kind = [], "memory"
            elif op[0] == 0x9F:
                kind = "value"
            elif op[0] == 0x90 or 0x50 <= op[0] < 0x70:
                stack, kind = [leb(code, False) if op[0] == 0x90 else op[0] - 0x50], "register"
            elif op[0] == 0x9E:
                stack, kind = [int.from_bytes(code.read(leb(code, False)), "little")], "value"
            else:
                self.step(thread, frame, op[0], code, stack)
        assert len(value) <= size
        return value + [None] * (size - len(value)) if value else piece(size)

    def find(self, frame, name):
        if frame.variables is None:
            frame.variables = {}
            for scope in [self.outer, *(list(die.iter_children()) for die in frame.scopes[::-1])]:
                frame.variables |= {name_of(die): die for die in scope
                                    if die.tag in ("DW_TAG_variable", "DW_TAG_formal_parameter")}
        return frame.variables.get(name)

    def value_of(self, thread, frame, name):
        """Takes `x` or `*x`. Returns None if the frame has no such variable."""
        variable = self.find(frame, name.lstrip("*"))
        if variable is None:
            return None
        type_ = attribute(variable, "DW_AT_type")
        size, constant = size_of(type_), attribute(variable, "DW_AT_const_value")
        if constant is not None:
            value = constant if isinstance(constant, list) else list(
                (constant & MASK).to_bytes(8, "little")[:size])
        else:
            try:
                value = self.evaluate(
                    thread, frame, self.expression_at(variable, "DW_AT_location", frame.pc), size,
                    attribute(variable, "DW_AT_address_class") == 1)
            except LookupError:
                value = [None] * size
        if not name.startswith("*"):
            return value
        pointer = without_names(type_)
        size = size_of(attribute(pointer, "DW_AT_type"))
        if None in value:
            return [None] * size
        return list(self.read(thread, int.from_bytes(bytes(value), "little"), size,
                              attribute(pointer, "DW_AT_address_class") == 1))
