"""Programs that are saved as binaries and loaded again. IGC is the driver's compiler when they are
loaded, so that a rebuild would show in the report."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import Setup

PROGRAMS = Path(__file__).with_name("programs")
OPENCL = [sys.executable, PROGRAMS / "saved_programs.py"]
LEVEL_ZERO = [sys.executable, PROGRAMS / "level_zero_module.py"]
# Made by `saved_programs.py save` with release 0.1.0 and driver 22.43.
STORED_LIBRARY = Path(__file__).with_name("stored") / "library-0.1.0.bin"
PRINTED = "total is 42\ntotal is 44\n"
# The kernel adds constant 3 to a variable that the host knows as `for_host`. The assembler lacks
# the names of capability 6187 and decoration 6188, which are those of host access.
MODULE = """
OpCapability Addresses
OpCapability Linkage
OpCapability Kernel
OpCapability !6187
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %kernel "k"
OpDecorate %variable !6188 3 "for_host"
OpDecorate %variable LinkageAttributes "for_linker" Export
OpDecorate %value SpecId 3
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%signature = OpTypeFunction %void %pointer
%value = OpSpecConstant %uint 7
%zero = OpConstant %uint 0
%variable = OpVariable %pointer CrossWorkgroup %zero
%kernel = OpFunction %void None %signature
%out = OpFunctionParameter %pointer
%entry = OpLabel
%loaded = OpLoad %uint %variable
%sum = OpIAdd %uint %loaded %value
OpStore %out %sum
OpReturn
OpFunctionEnd
"""


def assemble(path, text):
    subprocess.run(["spirv-as", "--target-env", "spv1.2", "-", "-o", path], input=text, text=True,
                   check=True)
    return path


@pytest.mark.parametrize("device, driver", [("tgllp", "system"), ("bmg", "current")])
def test_opencl_binaries_carry_everything(tmp_path, device, driver):
    gpu = Setup(device, driver=driver)
    assert gpu.run(*OPENCL, "save", tmp_path) == (0, "")
    assert gpu.with_igc().run_reporting(*OPENCL, "load", tmp_path) == (PRINTED, {"spvgen"})
    assert gpu.run_reporting(*OPENCL, "link", tmp_path / "library", tmp_path / "object") == (
        "fifth=500 first=100 fourth=7 second=7 third=7\n", {"spvgen"})


def test_a_binary_from_another_gpu_is_rebuilt_unless_that_would_lose_constants(tmp_path):
    assert Setup("tgllp", driver="current").run(*OPENCL, "save", tmp_path) == (0, "")
    status, output = Setup("dg2").run(*OPENCL, "load", tmp_path)
    assert status == 1 and PRINTED in output and "INVALID_BINARY" in output


@pytest.mark.parametrize("driver", ["system", "current"])
def test_a_library_of_the_first_release_links(driver):
    assert Setup(driver=driver).run_reporting(*OPENCL, "link", STORED_LIBRARY) == (
        "fifth=500 first=100 second=7 third=7\n", {"spvgen"})


@pytest.mark.parametrize("options, name", [
    ("", "for_host"), ("-library-compilation", "for_host"),
    ("-ze-take-global-address", "for_host"), ("-ze-take-global-address", "for_linker")])
def test_level_zero_binaries_carry_constants_and_names(tmp_path, options, name):
    gpu, saved = Setup("ptl"), tmp_path / "saved"
    module = assemble(tmp_path / "module.spv", MODULE)
    assert gpu.run(*LEVEL_ZERO, module, f"--options={options}", "--constant", "3", "100",
                   "--set", name, "20", "--save", saved) == (0, "120\n")
    # A rebuild needs the module, which a specialized binary lacks.
    assert module.read_bytes() not in saved.read_bytes()
    assert gpu.with_igc().run(*LEVEL_ZERO, saved, "--set", name, "30") == (0, "130\n")


@pytest.mark.parametrize("constants", [[], ["--constant", "3", "1"]])
@pytest.mark.parametrize("old, new, words", [
    ("Physical64", "Physical32", "Physical32"), ("OpFunctionEnd", "", "truncated"),
    ("OpTypeVoid", "OpTypePipe ReadOnly", "pipes")])
def test_level_zero_gets_the_log_of_a_refusal(tmp_path, old, new, words, constants):
    module = assemble(tmp_path / "module.spv", MODULE.replace(old, new))
    status, output = Setup("bmg").run(*LEVEL_ZERO, module, *constants)
    assert status == 1 and output.startswith("log: error: ") and words in output, output


def test_level_zero_gets_the_log_of_a_file_that_is_no_module(tmp_path):
    (tmp_path / "module.spv").write_bytes(b"BC\xc0\xde" + bytes(32))
    status, output = Setup("bmg").run(*LEVEL_ZERO, tmp_path / "module.spv")
    assert status == 1 and "log: error: the input is LLVM bitcode" in output, output
