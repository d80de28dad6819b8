"""With the short headers, Intel's front end gives the same bytes and the same log."""

import re

from comparison import CHANGED, PRECOMPILED, RETRIED, UNUSUAL, Case, FrontEnd, calls_of_built_ins


def kernel(body, before=""):
    return f"{before}\nkernel void k(global float *p) {{ int i = get_global_id(0); {body} }}\n"


MATHS = kernel("p[i] = sqrt(p[i]) * 0.1 + min(i, 3) + vload4(0, p).x + M_PI_F;")
PASTE = "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)"
# No scan of the words finds sqrt here.
HIDDEN = "sq\\\nrt"
CASES = {
    # First, while the two runs still give their sources the same number.
    "debug information": Case(kernel("uint4 v = clz((uint4)i); p[i] = v.x + *__FILE__;"), "-g"),
    **{f"version {version}": Case(MATHS, f"-cl-std=CL{version}") for version in ("1.1", "3.0")},
    "options": Case(MATHS, "-cl-fast-relaxed-math -cl-single-precision-constant -cl-opt-disable"),
    "declared by macros": Case(kernel(
        "atomic_fetch_add((global atomic_int *)p, work_group_reduce_add(i) + ctz(i));"
        "vstorea_half4_rtz(native_exp((float4)i), 0, (global half *)p);"), "-cl-std=CL2.0"),
    "named by an option": Case(kernel("p[i] = F(p[i]);"), "-D F=cbrt"),
    "pasted": Case(kernel("p[i] = JOIN(convert_, JOIN(T, 4))(JOIN(vload, 4)(0, p)).y;", PASTE),
                   "-DT=uchar"),
    "included": Case(kernel("p[i] = outer(p[i]);", "#include <outer.h>"), '-I "my folder"'),
    "given header": Case(kernel("p[i] = F(p[i]);", '#include "f.h"'),
                         headers={"f.h": "#define F erf"}),
    "own overload": Case(kernel("p[i] = fabs(i) + fabs(p[i]);",
                                "int __attribute__((overloadable)) fabs(int x) { return 7; }")),
    "warning": Case(kernel("char c = 1000; p[i] = c;"), log="warning: implicit conversion"),
    "computed include": Case(kernel("p[i] = inner(p[i]);", "#include NAME"),
                             "-DNAME=<sub/inner.h> -I \"my folder\"", RETRIED),
    # Were sqrt merely missing, the next two would compile, the first to something else.
    "hidden overload": Case(
        kernel(f"p[i] = {HIDDEN}(p[i]);",
               f"int __attribute__((overloadable)) {HIDDEN}(int x) {{ return 7; }}"), path=RETRIED),
    "hidden clash": Case(kernel("", f"constant int {HIDDEN} = 1;"), "-w", RETRIED,
                         "redefinition of 'sqrt'", False),
    "misspelt": Case(kernel("p[i] = get_local_ids(0);"), "", RETRIED, "get_local_id", False),
    "no such overload": Case(kernel("p[i] = cross(p);"), "", RETRIED, "no matching", False),
    "option that breaks the headers": Case(kernel(""), "-Dimage=1", RETRIED, "error", False),
    "option that renames one": Case(kernel("p[i] = sinh(p[i]);"), "-Dsinh=cosh"),
    "option that names a parameter": Case(kernel("p[i] = depth;"), "-D depth=3"),
    "option that turns a part on": Case(kernel("p[i] = intel_simd_shuffle(p[i], 1);"),
                                        "-Dcl_intel_simd_operations_placeholder", CHANGED),
    "header with Intel's name": Case(kernel(""), path=UNUSUAL, headers={"CTHeader.h": "\n"}),
}


def test_sources(front_end):
    folder = front_end.folder / "my folder"
    (folder / "sub").mkdir(parents=True)
    (folder / "outer.h").write_text('#include "sub/middle.h"\n#define outer(x) tanh(inner(x))\n')
    (folder / "sub/middle.h").write_text('#pragma once\n#include "inner.h"\n#include "middle.h"\n')
    (folder / "sub/inner.h").write_text("float inner(float x) { return lgamma(x); }\n")
    front_end.compare(CASES)


def macro_values(names):
    """Keeps the text of each of the macros that is defined."""
    return "#define TEXT(...) #__VA_ARGS__\n#define VALUE(...) TEXT(__VA_ARGS__)\n" + "".join(
        f"#ifdef {name}\nconstant char value_of_{name}[] = VALUE({name});\n#endif\n"
        for name in sorted(names))


def test_macros_and_built_ins(front_end):
    device = front_end.describe()
    directives = re.findall(r"(?m)^\s*#\s*(?:if|elif|define|undef).*", "".join(device["headers"]))
    names = {*re.findall(r"\b(?:cl_|CL|_|M_|[A-Z]{3})\w+", "\n".join(directives)),
             *device["extensions"], "__ENDIAN_LITTLE__", "__SPIR__", "__OPENCL_VERSION__"}
    macros = macro_values(names - {"__VA_ARGS__"})
    calls = calls_of_built_ins(device["headers"], part_count=3, every=20)
    front_end.compare({
        **{f"macros of {std}": Case(macros, f"-cl-std=CL{std}") for std in ("1.2", "3.0")},
        **{f"calls {index}": Case(source, "-cl-std=CL3.0") for index, source in enumerate(calls)}})


def test_threads(front_end):
    cases = [Case(kernel(f"p[i] = {name}(p[i]);")) for name in ("sin", "cos", "exp", "log")]
    alone = [result["binary"] for result in front_end.run("", cases)]
    assert len(set(alone)) == len(cases)
    assert [result["binary"] for result in front_end.run("", cases, "4")] == alone


def test_precompiled_headers_are_left_alone(tmp_path, monkeypatch):
    """The current opencl-clang uses them only for a GPU with these extensions too."""
    monkeypatch.setenv("InjectInternalBuildOptions",
                       "-cl-ext=+cl_khr_subgroups,+cl_intel_device_side_avc_motion_estimation")
    FrontEnd("tgllp", "current", tmp_path).compare(
        {"first": Case(MATHS, path=RETRIED), "later": Case(MATHS, "-w", PRECOMPILED)})
