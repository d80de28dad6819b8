"""The limits on private variables and spills are those that docs/limits.md gives."""

import subprocess
import sys
from pathlib import Path

import pytest
from test_register_files import crowded_module

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests/cli")]

from command import spvgen  # noqa: E402


def array_module(size_bytes):
    return f"""OpCapability Addresses
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %main "k"
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %length = OpConstant %int {size_bytes // 4}
        %array = OpTypeArray %int %length
        %to_array = OpTypePointer Function %array
        %to_int = OpTypePointer Function %int
        %type = OpTypeFunction %void %int
        %main = OpFunction %void None %type
        %index = OpFunctionParameter %int
        %entry = OpLabel
        %cells = OpVariable %to_array Function
        %cell = OpAccessChain %to_int %cells %index
        OpStore %cell %index Volatile
        OpReturn
        OpFunctionEnd"""


def compile_text(folder, text, device, status):
    module = folder / "k.spv"
    subprocess.run(["spirv-as", "--target-env", "spv1.2", "-o", module, "-"], input=text, text=True,
                   check=True)
    return spvgen(module, "-d", device, "-o", folder / "k.bin", status=status).stderr


@pytest.mark.parametrize("device", ["skl", "tgllp", "dg2", "mtl", "pvc", "bmg", "ptl"])
def test_variables_may_take_16_mib(tmp_path, device):
    compile_text(tmp_path, array_module(16 << 20), device, 0)
    assert b"type: global" in (tmp_path / "k.bin").read_bytes()
    assert "private variables take more than 16777216 bytes" in compile_text(
        tmp_path, array_module((16 << 20) + 4), device, 1)


def test_spills_may_fill_scratch(tmp_path):
    compile_text(tmp_path, crowded_module(2000, "SubgroupSize 32"), "dg2", 0)
    assert "dg2 has room for 8192" in compile_text(
        tmp_path, crowded_module(2200, "SubgroupSize 32"), "dg2", 1)
