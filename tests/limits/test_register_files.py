"""A larger register file is taken where it is asked for, or costs no work-group size."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests/cli")]

from command import spvgen  # noqa: E402

AUTOMATIC, LARGE = "-ze-intel-enable-auto-large-GRF-mode", "-ze-opt-large-register-file"


def crowded_module(count, mode):
    loads = "".join(f"%v{n} = OpLoad %int %own Volatile\n" for n in range(count))
    stores = "".join(f"OpStore %own %v{n} Volatile\n" for n in range(count))
    return f"""OpCapability Addresses
        OpCapability Kernel
        OpCapability Int64
        OpCapability SubgroupDispatch
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %main "k" %ids
        {mode and "OpExecutionMode %main " + mode}
        OpDecorate %ids BuiltIn GlobalInvocationId
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %long = OpTypeInt 64 0
        %long3 = OpTypeVector %long 3
        %input = OpTypePointer Input %long3
        %pointer = OpTypePointer CrossWorkgroup %int
        %type = OpTypeFunction %void %pointer
        %ids = OpVariable %input Input
        %main = OpFunction %void None %type
        %data = OpFunctionParameter %pointer
        %entry = OpLabel
        %all = OpLoad %long3 %ids
        %id = OpCompositeExtract %long %all 0
        %own = OpPtrAccessChain %pointer %data %id
        {loads}{stores}OpReturn
        OpFunctionEnd"""


def choose(folder, text, device, options=""):
    """Returns the register count and the width."""
    module, binary = folder / "k.spv", folder / "k.bin"
    subprocess.run(["spirv-as", "--target-env", "spv1.2", "-o", module, "-"], input=text, text=True,
                   check=True)
    spvgen(module, "-d", device, "--options", options, "-o", binary)
    chosen = re.search(rb"grf_count: (\d+)\s+simd_size: (\d+)", binary.read_bytes())
    return int(chosen[1]), int(chosen[2])


@pytest.mark.parametrize("device, count, mode, options, registers, width", [
    ("dg2", 140, "", "", 128, 8),
    ("dg2", 140, "LocalSize 256 1 1", "", 256, 8),
    ("dg2", 140, "LocalSize 512 1 1", "", 128, 8),
    ("dg2", 20, "LocalSize 1024 1 1", LARGE, 256, 32),
    ("bmg", 140, "", "", 128, 16),
    ("bmg", 140, "", AUTOMATIC, 256, 16),
    ("bmg", 140, "LocalSize 512 1 1", "", 256, 16),
    ("bmg", 140, "LocalSize 1024 1 1", AUTOMATIC, 128, 16),
    ("bmg", 80, "SubgroupSize 32", "", 256, 32),
    ("ptl", 140, "", "", 128, 16),
    ("ptl", 140, "LocalSize 768 1 1", "", 160, 16),
    ("ptl", 170, "LocalSize 768 1 1", "", 160, 16),
    ("ptl", 170, "LocalSize 640 1 1", "", 192, 16),
])
def test_choice(tmp_path, device, count, mode, options, registers, width):
    assert choose(tmp_path, crowded_module(count, mode), device, options) == (registers, width)


def test_arguments_that_fill_the_default_file_get_the_large_one(tmp_path):
    count = 888
    text = crowded_module(0, "").replace("%void %pointer", "%void %pointer" + " %int" * count)
    text = text.replace("%entry =", "".join(f"%a{n} = OpFunctionParameter %int\n"
                                            for n in range(count)) + "%entry =")
    text = text.replace("OpReturn", "".join(f"OpStore %own %a{n} Volatile\n"
                                            for n in range(count)) + "OpReturn")
    assert choose(tmp_path, text, "dg2")[0] == 256
