"""`spvgen enable` and `disable` for a user. test_package.py has those for the system."""

import shutil

import pytest
from programs import ADAPTER, BUILD, SPVGEN, run

SESSION_FILE = ".config/environment.d/60-spvgen.conf"


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def library_path_after(profile, **variables):
    return run("sh", "-c", '. "./$0" && printenv LD_LIBRARY_PATH', profile, **variables).strip()


def test_on_and_off_in_an_empty_home(home):
    run(SPVGEN, "enable")
    assert files(home).keys() == {".profile", SESSION_FILE}
    assert library_path_after(".profile") == str(ADAPTER)
    assert library_path_after(".profile", LD_LIBRARY_PATH="/opt/lib") == f"{ADAPTER}:/opt/lib"
    assert library_path_after(SESSION_FILE, LD_LIBRARY_PATH="") == str(ADAPTER)
    once = files(home)
    run(SPVGEN, "enable")
    assert files(home) == once
    for _ in range(2):
        run(SPVGEN, "disable")
        assert files(home) == {}


def test_the_profile_keeps_its_bytes_mode_and_link(home):
    (home / "kept").write_bytes(b"# caf\xe9\r\nA=1\n")
    (home / "kept").chmod(0o600)
    (home / ".bash_profile").symlink_to("kept")
    (home / ".profile").write_text("not read by bash")
    before = files(home)
    run(SPVGEN, "enable")
    assert library_path_after(".bash_profile") == str(ADAPTER)
    run(SPVGEN, "disable")
    assert files(home) == before
    assert (home / ".bash_profile").is_symlink() and (home / "kept").stat().st_mode & 0o777 == 0o600


def test_zsh_with_an_unfinished_last_line(home):
    (home / ".zprofile").write_text("export LD_LIBRARY_PATH=/opt/lib")
    run(SPVGEN, "enable", SHELL="/usr/bin/zsh")
    assert library_path_after(".zprofile") == f"{ADAPTER}:/opt/lib"
    run(SPVGEN, "disable")
    assert files(home) == {".zprofile": b"export LD_LIBRARY_PATH=/opt/lib\n"}


@pytest.mark.parametrize("name, status", [("it's here", 0), ("$(date)", 1), ("a:b", 1)])
def test_odd_folder(home, name, status):
    (home / name / "runtime/adapter").mkdir(parents=True)
    shutil.copy(SPVGEN, home / name)
    assert "make runtime" in run(home / name / "spvgen", "enable", status=1)
    shutil.copy(BUILD / "runtime/spvgen-setup", home / name / "runtime")
    output = run(home / name / "spvgen", "enable", status=status)
    if status == 0:
        assert library_path_after(".profile") == f"{home}/{name}/runtime/adapter"
    else:
        assert "cannot hold" in output and not (home / ".profile").exists()
