"""Installs the Debian package in a private copy of this system, which is thrown away."""

import subprocess

import pytest
from programs import BUILD, run

PACKAGES = BUILD / "deb"
# Writes go to memory, and the mounts end with the namespace.
PRIVATE_ROOT = """
mount -t tmpfs none "$1" && cd "$1" && mkdir changes work root
mount -t overlay none -o lowerdir=/,upperdir=changes,workdir=work root
mount --rbind /dev root/dev && mount --rbind /proc root/proc && mount --rbind /sys root/sys
mount -t tmpfs none root/tmp && cp "$2"/*.deb root/tmp
echo ready && read -r _
"""
SNAPSHOT = """find /etc /usr -xdev ! -type d ! -name ld.so.cache -printf '%p %s %T@\\n' | sort
              find /etc /usr -xdev -type d | sort; ldconfig -p"""
DOCTOR = "spvgen-run --compiler driver -- spvgen doctor"
AS_NOBODY = "setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=/tmp/home"
PROGRAM = ("spvgen-run --compiler driver --report /tmp/report.json -- "
           "/usr/lib/x86_64-linux-gnu/piglit/bin/cl-custom-run-simple-kernel")


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "mounts").mkdir()
    with subprocess.Popen(
            ["unshare", "--mount", "--propagation", "private", "sh", "-ec", PRIVATE_ROOT, "sh",
             tmp_path / "mounts", PACKAGES],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout and holder.stdout.readline() == b"ready\n", "this test needs root"
        yield lambda script, status=0: run(
            "nsenter", f"--mount=/proc/{holder.pid}/ns/mnt", "chroot", tmp_path / "mounts/root",
            "env", "-i", "PATH=/usr/sbin:/usr/bin", "HOME=/tmp", "sh", "-ec", script, status=status)


def test_lintian_has_nothing_to_say():
    assert run("lintian", "--allow-root", "--fail-on", "error,warning",
               *PACKAGES.glob("*.changes")) == ""


def compilers_of_a_program(shell):
    assert '"result": "pass"' in shell(PROGRAM)
    return shell("grep -o '\"compiler\": \"[sd][a-z]*' /tmp/report.json | cut -d '\"' -f 4").split()


def test_install_switch_on_run_and_remove(shell):
    before = shell(f"ldconfig; {SNAPSHOT}")
    shell("dpkg --install /tmp/spvgen_*.deb /tmp/libspvgen0_*.deb /tmp/libspvgen-dev_*.deb")
    assert "spvgen is switched off" in shell(DOCTOR, status=1)
    assert compilers_of_a_program(shell) == ["driver"]

    shell(f"install -d -o nobody /tmp/home; {AS_NOBODY} spvgen enable")
    assert "All is well" in shell(f"{AS_NOBODY} bash -lc '{DOCTOR}'")
    assert compilers_of_a_program(shell) == ["driver"]
    shell(f"{AS_NOBODY} spvgen disable")
    assert "spvgen is switched off" in shell(f"{AS_NOBODY} bash -lc '{DOCTOR}'", status=1)

    assert "needs root" in shell(f"{AS_NOBODY} spvgen enable --system", status=1)
    assert "others than root can change" in shell(
        "cp -r /usr/lib/spvgen /tmp/copy; /tmp/copy/spvgen-setup enable --system", status=1)
    shell("spvgen enable --system")
    assert "All is well" in shell(f"{AS_NOBODY} {DOCTOR}")
    assert compilers_of_a_program(shell) == ["spvgen"]
    assert "finds IGC first" in shell(f"LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu {DOCTOR}", 1)
    shell("spvgen disable --system")
    assert compilers_of_a_program(shell) == ["driver"]

    shell("spvgen enable --system; dpkg --install /tmp/spvgen_*.deb")
    assert compilers_of_a_program(shell) == ["spvgen"], "an upgrade switched it off"
    shell("dpkg --remove spvgen libspvgen-dev libspvgen0")
    assert set(shell(SNAPSHOT).splitlines()) ^ set(before.splitlines()) == set()
