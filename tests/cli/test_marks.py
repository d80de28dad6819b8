"""The marks that the required passes read, as they come from a module and from options."""

import re

import pytest
from command import BUILD, spvgen

MARKS = BUILD / "tests/modules/marks.spv"


def flags_after(name, *options):
    """Return each function's flags as they last stand in the dumps of a pass."""
    dump = spvgen(MARKS, "-d", "tgllp", "--verify", f"--dump-after={name}", *options).stdout
    heads = re.findall(r"(?m)^(?:kernel|function) @(\w+)[.\d]*\(.*\)(.*) \{", dump)
    return {function: set(flags.split()) for function, flags in heads}


def test_referenced_indirectly_counts_as_a_taken_address():
    flags = flags_after("linkage")
    assert {"address_taken", "stack_call"} <= flags["referenced"]
    assert not {"address_taken", "stack_call", "exported"} & flags["helper"]


def test_opt_none_marks_only_its_function():
    flags = flags_after("linkage")
    assert [name for name in flags if "no_optimise" in flags[name]] == ["untouched"]


@pytest.mark.parametrize("option", ["-O0", "-cl-opt-disable"])
def test_options_mark_every_function(option):
    flags = flags_after("linkage", option)
    assert len(flags) == 4 and all("no_optimise" in marks for marks in flags.values())


def test_emulation_routine_is_kept_until_it_is_called():
    dump = spvgen(MARKS, "-d", "tgllp", "--dump-after=purge").stdout
    assert "keep" in flags_after("purge")["soft_divide"] and "call f64 @soft_divide" not in dump
    assert "keep" not in flags_after("arithmetic")["soft_divide"]
