"""What Intel's drivers and GPUs need of a binary, where a simulated run would not show it."""

import struct
from pathlib import Path

import pytest
import yaml
from command import (
    CONSTANTS,
    SAXPY,
    assemble,
    binary_of,
    section,
    spvgen,
    translate,
    with_kernel_name,
)

ABI_VERSION_BYTE = 8
PRODUCT, CORE, IP_VERSION, DETECTION = 1, 2, 6, 7


def kernels_of(binary):
    return yaml.safe_load(section(binary, ".ze_info"))["kernels"]


def test_header_has_the_abi_version():
    assert binary_of(SAXPY)[ABI_VERSION_BYTE] == 1


@pytest.mark.parametrize(
    "device, expected",
    [
        ("tgllp", {PRODUCT: 29, CORE: 18}),
        ("mtl-h", {PRODUCT: 1272, CORE: 0xC07}),
        ("bmg", {CORE: 0xC09}),
        # One GPU in two products, Meteor Lake and Arrow Lake.
        ("0x7d40", {IP_VERSION: 0x03118004, CORE: 0xC07}),
        ("0x7d67", {IP_VERSION: 0x03118004, CORE: 0xC07}),
    ],
)
def test_notes_name_the_device(device, expected):
    notes = section(binary_of(SAXPY, device=device), ".note.intelgt.compat")
    assert dict(struct.iter_unpack("<8xI8xI", notes)) == expected | {DETECTION: 10}


PREEMPTION = """
constant sampler_t smooth = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP | CLK_NORMALIZED_COORDS_TRUE;
int deep(int n) { return n < 2 ? n : deep(n - 1) * deep(n - 2) + 1; }
kernel void straight(global int *p) { p[get_global_id(0)] = 1; }
kernel void loops(global int *p) { for (int i = get_global_id(0); p[i]; i++) p[i] = 0; }
kernel void calls(global int *p) { for (int i = get_global_id(0); p[i]; i++) p[i] = deep(i); }
kernel void samples(global float *p, image2d_t image) {
    for (int i = get_global_id(0); p[i]; i++) p[i] = read_imagef(image, smooth, (float2)p[i]).x;
}
"""


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        ("skl", {"loops"}),
        ("adl-p", {"loops", "samples"}),
        ("dg2", set()),
        ("bmg", {"loops"}),
        ("ptl", {"loops"}),
    ],
)
def test_which_kernels_can_be_preempted(device, expected):
    kernels = kernels_of(binary_of(translate(PREEMPTION), device=device))
    flag = "disable_mid_thread_preemption"
    assert {k["name"] for k in kernels if not k["execution_env"].get(flag)} == expected


def test_only_read_write_images_ask_for_the_fence_workaround():
    module = translate("""
        kernel void both(read_write image1d_t i) { write_imagei(i, 0, read_imagei(i, 1)); }
        kernel void apart(image1d_t i, write_only image1d_t o, global int *p) {
            write_imagei(o, *p, read_imagei(i, 1));
        }""")
    kernels = kernels_of(binary_of(module, device="skl"))
    asked = {k["name"]: "has_fence_for_image_access" in k["execution_env"] for k in kernels}
    assert asked == {"both": True, "apart": False}


@pytest.mark.parametrize(
    "device, is_fused", [("skl", False), ("tgllp", True), ("mtl", True), ("bmg", False)]
)
def test_stack_calls_run_with_fusion_off(device, is_fused):
    module = translate("""
        int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        kernel void calls(global int *p) { *p = fib(*p); }
        kernel void plain(global int *p) { *p = 1; }""")
    kernels = kernels_of(binary_of(module, device=device))
    asked = {k["name"]: "require_disable_eufusion" in k["execution_env"] for k in kernels}
    assert asked == {"calls": is_fused, "plain": False}


def test_alignment_of_a_local_argument_must_fit_in_a_byte():
    source = """
        typedef struct __attribute__((aligned(SIZE))) { int x; } page;
        kernel void k(local int *a, local page *b) { *a = b->x; }"""
    (kernel,) = kernels_of(binary_of(translate(source, "-DSIZE=128")))
    assert [argument["slm_alignment"] for argument in kernel["payload_arguments"]] == [4, 128]
    refused = spvgen(translate(source, "-DSIZE=256"), "-d", "tgllp", status=1)
    assert "local argument 1 needs an alignment of 256" in refused.stderr


@pytest.mark.parametrize("device", ["tgllp", "dg2", "pvc", "bmg", "ptl"])
def test_indirect_access_is_claimed_only_where_it_may_happen(device):
    module = translate("""
        typedef global int *pointer;
        __attribute__((noinline)) void callee(global pointer *p) { **p = 1; }
        kernel void direct_saxpy(global float *y, constant float *x) {
            y[get_global_id(0)] += x[get_global_id(0)]; }
        kernel void direct_walk(pointer p, pointer end) { while (*p) atomic_inc(p++); }
        kernel void direct_copy(global pointer *p) { p[0] = p[1]; }
        kernel void loaded(global pointer *p, pointer q) { *q = **p; }
        kernel void stored(global pointer *p) { *p[get_global_id(0)] = 1; }
        kernel void atomic(global pointer *p) { atomic_inc(*p); }
        kernel void integer(ulong address) { *(pointer)address = 1; }
        kernel void chosen(global pointer *p, pointer q, int n) { *(n ? q : *p) = 1; }
        kernel void chased(global pointer *p) { while (*p) p = (global pointer *)*p; *p = 0; }
        kernel void called(global pointer *p) { callee(p); }""")
    for kernel in kernels_of(binary_of(module, device=device)):
        is_claimed = "indirect_stateless_count" in kernel["execution_env"]
        assert is_claimed != kernel["name"].startswith("direct"), kernel["name"]


@pytest.mark.parametrize("name", ["my_kernels_misc_info", "Intel_Symbol_Table_Void_Program"])
def test_names_that_the_driver_reserves_are_refused(name):
    assert "its own ends" in spvgen(with_kernel_name(name), "-d", "tgllp", status=1).stderr


@pytest.mark.parametrize("name, is_listed", [("y", True), ("a.b", True), ("a$b", False)])
def test_argument_information_has_no_name_in_quotes(name, is_listed):
    text = section(binary_of(with_kernel_name(name), "-cl-kernel-arg-info"), ".ze_info")
    information = text.partition(b"kernels_misc_info:")[2].decode()
    assert (f"- name: {name}\n" in information) == is_listed
    assert "name: '" not in information.replace("type_name", "")


def test_module_is_not_embedded_without_its_constants():
    embedding = [CONSTANTS, "--options=-spvgen-embed-module"]
    assert section(binary_of(*embedding), ".spv") == CONSTANTS.read_bytes()
    assert section(binary_of(*embedding, "--constant=7=1"), ".spv") is None


@pytest.mark.parametrize("options, recorded", [
    ("-cl-mad-enable", None),
    ("-cl-mad-enable\n-cl-std=CL3.0", b"-cl-std=CL3.0"),
    ("-ze-uniform-work-group-size -cl-std=CL2.0", b"-cl-std=CL2.0 -cl-uniform-work-group-size")])
def test_options_that_the_driver_reads_are_recorded(options, recorded):
    assert section(binary_of(SAXPY, f"--options={options}"), ".misc.buildOptions") == recorded


@pytest.mark.parametrize("declared, accessed, options, has_offset", [
    (None, 4, "", False), (4, 4, "", False), (1, 4, "", True), (2, 2, "", True),
    (None, 1, "", True), (4, 4, "-cl-intel-buffer-offset-arg-required", True)])
def test_pointer_that_may_be_unaligned_has_a_buffer_offset(declared, accessed, options, has_offset):
    module = assemble(f"""
        OpCapability Addresses
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "mark"
        {f"OpDecorate %out Alignment {declared}" if declared else ""}
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %pointer = OpTypePointer CrossWorkgroup %uint
        %signature = OpTypeFunction %void %pointer
        %word = OpConstant %uint 0x04030201
        %kernel = OpFunction %void None %signature
        %out = OpFunctionParameter %pointer
        %entry = OpLabel
        OpStore %out %word Aligned {accessed}
        OpReturn
        OpFunctionEnd""")
    (kernel,) = kernels_of(binary_of(module, f"--options={options}", device="dg2"))
    kinds = {argument["arg_type"] for argument in kernel["payload_arguments"]}
    assert kernel["binding_table_indices"] and ("buffer_offset" in kinds) == has_offset


def test_types_of_arguments_are_named_without_the_source():
    module = translate("""
        struct pair { int a, b; };
        kernel void k(global half *a, constant float4 *b, global int *global *c, long d, char3 e,
                      struct pair f, image2d_array_t g, sampler_t h) {}""")
    assert b"kernel_arg_type" not in module.read_bytes()
    information = yaml.safe_load(section(binary_of(module, "-cl-kernel-arg-info"), ".ze_info"))
    assert [each["type_name"] for each in information["kernels_misc_info"][0]["args_info"]] == [
        "half*;8", "float4*;8", "int**;8", "long;8", "char3;4", "struct.pair;8",
        "image2d_array_t;8", "sampler_t;8"]


def test_arguments_are_always_described_as_ocloc():
    spvgen("compile", "-spirv_input", "-file", SAXPY, "-device", "tgllp", "-o", "saxpy.bin")
    assert b"'float*;8'" in section(Path("saxpy.bin").read_bytes(), ".ze_info")
