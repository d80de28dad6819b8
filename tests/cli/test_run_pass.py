"""--run-pass, MIR's text and its verifier."""

import re
from pathlib import Path

import pytest
from command import CROWDED, ROOT, SAXPY, VARIED, files_here, spvgen, translate

AFTER_ASSIGNMENT = ["assign", "leave-ssa", "staging", "edge-copies", "empty-blocks", "accumulators"]


def bare(text):
    return re.sub(r"(?m) *//.*", "", text).strip()


def dumps_of(module, passes, *options):
    """Return each dump with its pass's name, in order."""
    text = spvgen(module, "-o", "out.bin", f"--dump-after={','.join(passes)}", *options).stdout
    parts = re.split(r"(?m)^// after ([\w-]+).*\n", text)[1:]
    return list(zip(parts[::2], parts[1::2]))


def run_pass(name, text, *options, device="tgllp", **how):
    return spvgen("-", "-d", device, f"--run-pass={name}", *options, input=text, **how)


@pytest.mark.parametrize("device", ["tgllp", "mtl", "bmg"])
@pytest.mark.parametrize("module", [VARIED, CROWDED], ids=["varied", "crowded"])
def test_a_pass_on_a_dump_gives_the_next_dump(module, device):
    options = ["--registers=32", "-g"]
    dumps = dumps_of(module, ["width", "schedule", *AFTER_ASSIGNMENT], "-d", device, *options)
    compared = set()
    for (_, before), (name, after) in zip(dumps, dumps[1:]):
        if name == "width":
            continue
        result = run_pass(name, before, *options, device=device).stdout
        if name == "assign":  # it breaks ties by the values' numbers, which printing changes
            run_pass("leave-ssa", result, *options, device=device)
        else:
            assert bare(result) == bare(after), name
        compared.add(name)
    assert compared == {"schedule", *AFTER_ASSIGNMENT}


def test_ir_goes_through_a_pass_and_through_the_back_end():
    dumps = dict(dumps_of(SAXPY, ["read", "motion"], "-d", "tgllp"))
    promoted = run_pass("promote", dumps["read"]).stdout
    assert " slot " in dumps["read"] and " slot " not in promoted and "fma" in promoted
    assert run_pass("select", dumps["motion"]).stdout.startswith("mir selected kernel")
    assert "EOT" in run_pass("scoreboard", dumps["motion"]).stdout


def test_a_file_from_an_editor_on_windows():
    text = dict(dumps_of(SAXPY, ["select"], "-d", "tgllp"))["select"]
    Path("in.mir").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    spvgen("in.mir", "-d", "tgllp", "--run-pass=assign", "-o", "out.mir")
    assert Path("out.mir").read_text() == run_pass("assign", text).stdout


def kernel(body, stage="selected"):
    return f"mir {stage} kernel\nfunction 0 {{\nb0:\n{body}\nreturn\n}}\n"


def test_a_tied_run_keeps_its_slots_or_is_copied_first():
    start = "v1(size=4 align=2) = mov early 0\nv2(size=4 align=2) = mad tied v1, 1, 2\n"
    store = "send store slm data ordered 0, "
    alone = run_pass("leave-ssa", kernel(f"{start}{store}v2")).stdout
    assert re.search(r"v2\(.*\)#(\d+):ud = mad tied v1#\1!", alone) and "move" not in alone
    both = run_pass("leave-ssa", kernel(f"{start}{store}v2\n{store}v1")).stdout
    assert both.count("= move") == 4


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("v1 = add v2, 1", "uses a value that does not reach it"),
        ("v1 = mov 1\nv1 = mov 2", "defines a value again"),
        ("v1 = mov", "has the wrong number of operands"),
        ("v1(size=3 align=2) = mov early 1", "names a value of no valid class"),
        ("v1(size=2) = mov 1", "may define a run only first, and early or tied"),
        ("v1 = mov 1\nv2 = mov v1[1]", "names a part that it cannot"),
        ("v1 = mov 1\nw2 = mad tied v1, 1, 2", "has operands of the wrong classes"),
        ("v1 = mov 1\nv2(size=3) = collect v1, v1", "has operands of the wrong classes"),
        ("u1 = mov 1\ns2 = copy u1\nv3 = mov s2", "cannot work in memory"),
        ("v1 = mov 1\nv2 = move v1", "comes before assignment"),
        ("branch if cmp lt 1, 2 to b1, b2\nb1:\njump to b2\nb2:", "has a critical edge"),
        ("jump to b7\nb1:", "every block that a branch names"),
        ("call callee=0", "has no such callee"),
        ("v1 = frobnicate 1", "line 4"),
        (
            "jump to b1\nb1: divergent_exit\nu1 = mov 1\nbranch if cmp lt u1, 2 to b2, b3\n"
            "b2:\njump to b1\nb3:\nv2 = mov u1",
            "uses a value that does not reach it",
        ),
    ],
)
def test_the_verifier_names_the_fault(body, fault):
    assert fault in run_pass("assign", kernel(body), status=1).stderr


def test_the_checker_refuses_a_value_in_the_wrong_slot():
    body = "v1 = mov 1\nv2 = mov 2\nv3 = add v1, v2\nsend store slm data ordered v3, v1"
    text = run_pass("leave-ssa", kernel(body)).stdout
    run_pass("empty-blocks", text)
    wrong = re.sub(r"add v1#\d+", "add v1#" + re.search(r"v2#(\d+)", text)[1], text)
    assert "not in the form" in run_pass("empty-blocks", wrong, status=1).stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--run-pass=polish"], "polish"),
        (["--run-pass=promote"], "needs IR, not MIR"),
        (["--run-pass=read"], "read already"),
        (["--run-pass=assign", "-S"], "no other kind of output"),
    ],
)
def test_bad_usage(words, complaint):
    done = spvgen("-", "-d", "tgllp", *words, input=kernel(""), status=2)
    assert complaint in done.stderr and files_here() == []


def test_a_module_is_not_text():
    assert "text" in spvgen(SAXPY, "-d", "tgllp", "--run-pass=promote", status=1).stderr


def test_the_walk_through_shows_what_the_compiler_prints():
    page = (ROOT / "docs/architecture.md").read_text()
    module = translate(re.search(r"(?ms)^```c\n(.*?)^```", page)[1])
    shown = re.findall(r"(?ms)^```\n// after ([\w-]+)\n(.*?)^```", page)
    dumps = dict(dumps_of(module, [name for name, _ in shown], "-d", "dg2", "--simd=16"))
    assert len(shown) >= 6
    for name, text in shown:
        pattern = ".*".join(re.escape(part.strip()) for part in text.split("..."))
        assert re.fullmatch(pattern, dumps[name].strip(), re.S), f"after {name}:\n{dumps[name]}"


def test_the_example_of_mir():
    given, shown = re.findall(r"(?ms)^```\n(mir .*?)^```", (ROOT / "docs/mir.md").read_text())
    assert run_pass("leave-ssa", given).stdout.strip() == shown.strip()
