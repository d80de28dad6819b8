"""Debug information, good or bad, changes neither the code nor whether there is any."""

import io
import random
import struct
import subprocess

import pytest
from debugger import Program, attribute, name_of, size_of
from elftools.elf.elffile import ELFFile
from harness import BUILD, ROOT
from random_kernels import generate
from sessions import HERE, verify

EXT_INST = 12
SHADER_SET = (ROOT / "tests/fuzz/seeds/debug_info.spvasm").read_text()


def translate(source, folder):
    (folder / "k.cl").write_text(source)
    subprocess.check_call([ROOT / "tools/opencl-to-spirv", "k.cl", "k.spv", "-g", "-O1"],
                          cwd=folder)
    return (folder / "k.spv").read_bytes()


def assemble(text):
    return subprocess.check_output(["spirv-as", "-", "-o", "-"], input=text.encode())


def build(module, options, device="dg2"):
    return subprocess.check_output([BUILD / "spvgen", "-", "-d", device, "--verify", "--options",
                                    options, "-o", "-"], input=module, timeout=60)


def code_of(zebin):
    return {section.name: section.data() for section in ELFFile(io.BytesIO(zebin)).iter_sections()
            if section.name.startswith((".text", ".ze_info"))}


def expect_harmless(module, folder, device="dg2"):
    """Returns the optimised program."""
    zebin = build(module, "-g", device)
    assert code_of(zebin) == code_of(build(module, "", device))
    verify(Program(build(module, "-g -cl-opt-disable", device)).image, folder)
    program = Program(zebin)
    verify(program.image, folder)
    return program


def entries(program, tag):
    return {name_of(die): die for unit in program.units for die in unit.iter_DIEs()
            if die.tag == f"DW_TAG_{tag}"}


@pytest.mark.parametrize("device", ["skl", "bmg"])
def test_the_code_stays_the_same(device, tmp_path):
    for source in [(HERE / "variables.cl").read_text(), generate(16), generate(25)]:
        expect_harmless(translate(source, tmp_path), tmp_path, device)


def test_line_tables_only_have_frames_and_no_variables(tmp_path):
    module = translate((HERE / "variables.cl").read_text(), tmp_path)
    program = Program(build(module, "-gline-tables-only"))
    assert "square" in entries(program, "inlined_subroutine")
    assert "seed" not in entries(program, "variable")
    assert code_of(build(module, "-gline-tables-only -O0")) == code_of(build(module, "-O0"))


def test_images_stay_values_and_the_rest_is_in_memory(tmp_path):
    module = translate("""
        float4 fetch(read_only image2d_t image, int2 at) { return read_imagef(image, at); }
        kernel void k(read_only image2d_t image, global float4 *out) {
            int2 place = get_global_id(0);
            *out = fetch(image, place); }""", tmp_path)
    variables = entries(Program(build(module, "-g -cl-opt-disable")), "variable")
    assert variables["place"].attributes["DW_AT_location"].form == "DW_FORM_exprloc"


def test_the_set_that_has_constants_for_literals(tmp_path):
    program = expect_harmless(assemble(SHADER_SET), tmp_path)
    derived = entries(program, "class_type")["Derived"]
    members = {name_of(die): die for die in derived.iter_children()}
    assert name_of(derived.get_parent()) == "space" and size_of(derived) == 32
    assert list(members) == ["", "grid", "bits"]
    assert name_of(attribute(members[""], "DW_AT_type")) == "Base"
    assert size_of(attribute(members["grid"], "DW_AT_type")) == 24
    assert attribute(members["bits"], "DW_AT_data_bit_offset") == 227
    assert attribute(entries(program, "inlined_subroutine")["inner"], "DW_AT_call_line") == 7
    assert "DW_AT_location" in entries(program, "formal_parameter")["count"].attributes
    assert "DW_AT_location" in entries(program, "variable")["table"].attributes


def damaged(module, seed):
    """Makes some operands of debug instructions small numbers, or the ids of others."""
    chance, words = random.Random(seed), list(struct.unpack(f"<{len(module) // 4}I", module))
    at, operands, ids = 5, [], []
    while at < len(words):
        length = words[at] >> 16
        if words[at] & 0xFFFF == EXT_INST:
            operands += range(at + 5, at + length)
            ids.append(words[at + 2])
        at += length
    for index in chance.sample(operands, len(operands) // 12):
        words[index] = chance.choice([chance.choice(ids), chance.choice(ids), chance.randrange(40),
                                      chance.randrange(words[3]), 0xFFFFFFFF])
    return struct.pack(f"<{len(words)}I", *words)


def test_damaged_information(tmp_path):
    for module in translate((HERE / "variables.cl").read_text(), tmp_path), assemble(SHADER_SET):
        code = code_of(build(module, ""))
        for seed in range(20):
            assert code_of(build(damaged(module, seed), "-g")) == code
            build(damaged(module, seed), "-g -cl-opt-disable")


def test_deep_nests_of_everything(tmp_path):
    """Chains of types, namespaces, blocks and inlined calls."""
    depth = 5000
    chains = ["%t0 = OpExtInst %void %debug 4 %int %n0",
              "%s0 = OpExtInst %void %debug 21 %source %n1 %n1 %unit %s_space",
              "%b0 = OpExtInst %void %debug 21 %source %n1 %n1 %inner",
              "%c0 = OpExtInst %void %debug 25 %n7 %outer"]
    for i in range(1, depth):
        chains += [f"%t{i} = OpExtInst %void %debug 7 %s_int %t{i - 1} %source %n1 %n1 %s{i - 1}",
                   f"%s{i} = OpExtInst %void %debug 21 %source %n1 %n1 %s{i - 1} %s_space",
                   f"%b{i} = OpExtInst %void %debug 21 %source %n1 %n1 %b{i - 1}",
                   f"%c{i} = OpExtInst %void %debug 25 %n7 %b{i - 1} %c{i - 1}"]
    text = SHADER_SET.replace("%k = OpFunction", "\n".join(chains) + "\n%k = OpFunction")
    expect_harmless(assemble(text.replace("23 %inner %site", f"23 %b{depth - 1} %c{depth - 1}")),
                    tmp_path)


def test_calls_that_double_their_variables_at_each_level(tmp_path):
    levels = [f"int f{i}(int x) {{ int a = f{i - 1}(x), b = f{i - 1}(a); return b; }}"
              for i in range(1, 80)]
    expect_harmless(translate("\n".join(["int f0(int x) { return x; }", *levels,
                                         "kernel void k(global int *p) { p[0] = f79(p[1]); }"]),
                              tmp_path), tmp_path)
