import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ.get("SPVGEN_BUILD", Path(__file__).resolve().parents[2] / "build"))
SPVGEN = BUILD / "spvgen"
ADAPTER = (BUILD / "runtime/adapter").resolve()


def run(*words, status=0, **variables):
    """Returns all output."""
    done = subprocess.run(words, env=os.environ | variables, text=True, timeout=600,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == status, done.stdout
    return done.stdout
