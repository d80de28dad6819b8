"""The adapter in IGC's place. kernels/host/programs_tests.py has the ways of building a program."""

import ctypes
import struct
import subprocess

import pytest
from harness import ADAPTER, BUILD

DEVICE_CONTEXT, REQUIREMENTS = 0x015483DAC4ED88C8, 0x01349B7B1C2D9502
BUFFER, CODE_BINARY = 0xFFFE2429681D9502, 0xFFB501DB486DAC4E
CREATE_SLOT, FIND_INCOMPATIBLE_SLOT = 8, 10
PLATFORM_SLOT, CREATE_TRANSLATION_SLOT, SET_PRODUCT_SLOT = 12, 15, 12
TRANSLATE_SLOT, CODE_SLOT, BORROW_SLOT, DATA_SLOT, SIZE_SLOT = 11, 15, 13, 15, 17
SYSTEM_INFO_SLOT, SET_CORE_SLOT, LOG_SLOT = 13, 18, 14
SYSTEM_COUNTS = {12: 96, 14: 672, 16: 1, 18: 6}  # EUs, threads, slices and subslices
SAXPY = BUILD / "examples" / "saxpy.spv"
each_driver = pytest.mark.parametrize("driver", ["system", "current"])


def call(instance, slot, *arguments):
    """Calls a virtual method of one of the library's objects, as a driver does."""
    methods = ctypes.cast(instance, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
    prototype = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_void_p] * (1 + len(arguments)))
    return prototype(methods[slot])(instance, *arguments)


def call_main(slot, *arguments, name="libigc.so.2"):
    create = ctypes.CDLL(str(ADAPTER / name)).CIFCreateMain
    create.restype = ctypes.c_void_p
    return call(create(), slot, *arguments)


@each_driver
def test_errors_reach_the_build_log(runner, driver):
    done = runner.run_kernel("int missing(int); p[i] = missing(i);", "--driver", driver)
    assert done.returncode == 1 and "BUILD_PROGRAM_FAILURE" in done.stderr
    assert any("error" in line and "missing" in line for line in done.stderr.splitlines())


@each_driver
@pytest.mark.parametrize("options, total", [([], "0"), (["--emulate-doubles"], "2016")])
def test_doubles_are_emulated_only_when_asked_for(runner, driver, options, total):
    done = runner.run_kernel("p[i] = (i + 0x1p40) - 0x1p40;", "--driver", driver, *options)
    assert (done.returncode, done.stdout.split()[0]) == (0, total)


@pytest.mark.parametrize("width", [8, 32])
def test_build_options_reach_the_compiler(runner, width):
    runner.run_kernel("p[i] = i;", "--build-options", f"-spvgen-simd={width}")
    assert runner.reported()["simd"] == width


def test_a_saved_module_compiles_on_the_command_line(runner):
    runner.run_kernel("p[i] = i;", SPVGEN_DUMP_DIR=str(runner.folder))
    (module,) = runner.folder.glob("*.spv")
    device = module.with_suffix(".txt").read_text().split()[1]
    assert b"send" in subprocess.check_output([BUILD / "spvgen", module, "-d", device, "-S"])


def test_an_unknown_interface_version_is_refused(capfd):
    assert call_main(CREATE_SLOT, DEVICE_CONTEXT, 1) != 0
    assert call_main(CREATE_SLOT, DEVICE_CONTEXT, 99) == 0
    assert "version 99 of the interface IgcOclDeviceCtx" in capfd.readouterr().err


def test_a_driver_that_needs_a_later_version_is_told(capfd):
    def incompatible(version):
        requirements = struct.pack("6Q", REQUIREMENTS, 1, 48, DEVICE_CONTEXT, version, 0)
        return call_main(FIND_INCOMPATIBLE_SLOT, DEVICE_CONTEXT, requirements)

    assert incompatible(1) == 2**64 - 1 and capfd.readouterr().err == ""
    assert incompatible(99) == DEVICE_CONTEXT and "version 99" in capfd.readouterr().err


@pytest.mark.parametrize("product", [18, 19, 20, 29, 30, 31, 32, 33, 1210, 1270, 1271])
def test_a_gpu_with_an_unknown_pci_id_gets_a_binary_for_its_product(product):
    oldest = 1
    context = call_main(CREATE_SLOT, DEVICE_CONTEXT, oldest)
    call(call(context, PLATFORM_SLOT, oldest), SET_PRODUCT_SLOT, product)
    translation = call(context, CREATE_TRANSLATION_SLOT, oldest, 0, CODE_BINARY)
    source, module = call_main(CREATE_SLOT, BUFFER, oldest), SAXPY.read_bytes()
    call(source, BORROW_SLOT, module, len(module))
    code = call(call(translation, TRANSLATE_SLOT, oldest, source, None, None), CODE_SLOT, oldest)
    zebin = ctypes.string_at(call(code, DATA_SLOT), call(code, SIZE_SLOT))
    assert struct.pack("3I8sI", 8, 4, 1, b"IntelGT", product) in zebin


@pytest.mark.parametrize("gtpin_input, options", [(bytes(256), b""), (None, b"-ze-gtpin-rera")],
                         ids=["input", "option"])
def test_gtpin_gets_igcs_code(gtpin_input, options):
    """GTPin is not packaged, so this makes the driver's calls, to the installed IGC."""
    version, tiger_lake, gen12 = 3, 29, 18
    context = call_main(CREATE_SLOT, DEVICE_CONTEXT, version, name="libigc.so.1")
    call(call(context, PLATFORM_SLOT, 1), SET_PRODUCT_SLOT, tiger_lake)
    call(call(context, PLATFORM_SLOT, 1), SET_CORE_SLOT, gen12)
    for slot, count in SYSTEM_COUNTS.items():
        call(call(context, SYSTEM_INFO_SLOT, 1), slot, count)
    translation = call(context, CREATE_TRANSLATION_SLOT, version, 0, CODE_BINARY)
    contents = SAXPY.read_bytes(), b"\0", b"-ocl-version=300 " + options + b"\0"
    buffers = [call_main(CREATE_SLOT, BUFFER, 1) for _ in contents]
    for buffer, data in zip(buffers, contents):
        call(buffer, BORROW_SLOT, data, len(data))
    output = call(translation, TRANSLATE_SLOT + 1, 1, *buffers, None, 0, gtpin_input)
    log = ctypes.string_at(call(call(output, LOG_SLOT, 1), DATA_SLOT))
    assert log.startswith(b"note: compiled by IGC, not spvgen: GTPin is in use\n")


def test_it_exports_two_symbols_and_needs_only_the_c_library():
    library = ADAPTER / "libigc.so.2"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
    headers = subprocess.check_output(["objdump", "-p", library], text=True).splitlines()
    assert symbols.split() == ["CIFCreateMain", "spvgen_igc_path"]
    assert [line.split()[1] for line in headers if "NEEDED" in line] == ["libc.so.6"]
