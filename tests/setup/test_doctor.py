"""`spvgen doctor` on a healthy virtual GPU, and with each fault that it can name."""

import re

import pytest
from programs import ADAPTER, BUILD, SPVGEN, run

FAULTS = str(BUILD / "tests/setup/libfaults.so")


def doctor(*options, inside=(), arguments=(), status=1, **variables):
    """`inside` are settings that spvgen-run would replace."""
    return run(BUILD / "spvgen-run", *options, "--", "env", *inside, SPVGEN, "doctor", *arguments,
               status=status, **variables)


def fact(report, subject):
    return re.findall(rf"(?m)^{subject:12} (.*)", report)[0]


@pytest.mark.parametrize("device, pci_id", [("skl", "0x19"), ("bmg", "0xe2")])
def test_healthy(device, pci_id):
    report = doctor("--device", device, status=0, SPVGEN_OPTIONS="-w", PASSWORD="secret")
    assert "All is well" in report and "Problem" not in report
    assert f"PCI id {pci_id}" in fact(report, "GPU")
    assert re.match(r"\d\d\.\d+", fact(report, "driver"))
    assert fact(report, "device file").startswith("/dev/dri/renderD128: i915")
    assert fact(report, "compiler").startswith(f"{ADAPTER}/libigc.so")
    assert "/libigdfcl.so" in fact(report, "front end") and "front end: short headers" in report
    assert fact(report, "kernel").startswith("compiled by spvgen")
    assert fact(report, "results") == "256 of 256 are right"
    assert "SPVGEN_OPTIONS=-w" in report and "secret" not in report


def test_switched_off_and_then_on_but_not_in_this_session():
    report = doctor("--compiler", "driver")
    assert "Problem: spvgen is switched off" in report and "'spvgen enable'" in report
    assert fact(report, "kernel").startswith("compiled by IGC")
    assert fact(report, "results") == "256 of 256 are right"
    run(SPVGEN, "enable")
    assert "switched on, but not in this session" in doctor("--compiler", "driver")


@pytest.mark.parametrize("fault, problem, detail", [
    ("absent", "Linux shows no Intel GPU", "spvgen-run"),
    ("forbidden", "you may not use the GPU", "renderD128: Permission denied")])
def test_device_file(home, fault, problem, detail):
    report = run(SPVGEN, "doctor", status=1, LD_PRELOAD=FAULTS, FAULT=fault,
                 OCL_ICD_VENDORS=str(home))
    assert f"Problem: {problem}" in report and detail in report


@pytest.mark.parametrize("library, problem", [
    ("libOpenCL.so.1", "OpenCL is not installed"),
    ("libigdgmm.so.12", "Intel's OpenCL driver does not offer the GPU"),
    ("libigdfcl.so.1", "the driver has no front end")])
def test_library_that_does_not_load(home, library, problem):
    (home / library).touch()
    assert f"Problem: {problem}" in doctor(LD_LIBRARY_PATH=str(home))


def test_no_driver(home):
    report = doctor(inside=[f"OCL_ICD_VENDORS={home}"])
    assert "Problem: Intel's OpenCL driver is not installed" in report


def test_build_error():
    report = doctor("--build-options", "-spvgen-simd=7")
    assert "Problem: the kernel does not build" in report and "SIMD" in fact(report, "build log")


def test_fallback():
    report = doctor("--fallback", "--device", "bmg", "--build-options", "-spvgen-simd=8")
    assert "Problem: spvgen left the kernel to IGC" in report
    assert "compiled by IGC" in fact(report, "kernel")
    assert re.search("build log +note: compiled by IGC", report)


@pytest.mark.parametrize("fault, problem, detail", [
    ("refusal", "the driver cannot run the kernel", "clEnqueueNDRangeKernel returned -5"),
    ("nothing runs", "the kernel computes wrong values", "value 0 is 0x00000000, not"),
    ("crash", "a program would crash", "Aborted")])
def test_launch(fault, problem, detail):
    report = doctor(OPENCL_LAYERS=FAULTS, FAULT=fault)
    assert f"Problem: {problem}" in report and detail in report
    assert fact(report, "kernel").startswith("compiled by spvgen")


def test_hang():
    report = doctor(arguments=["--timeout", "1"], OPENCL_LAYERS=FAULTS, FAULT="hang")
    assert "Problem: a program would hang" in report


@pytest.mark.parametrize("words", ["doctor now", "doctor --timeout 0", "doctor --timeout",
                                   "enable --all", "disable --system now"])
def test_bad_usage(words):
    assert "error" in run(SPVGEN, *words.split(), status=2)
