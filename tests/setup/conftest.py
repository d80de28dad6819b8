import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or changes the real user's settings."""
    cache = os.environ.get("SPVGEN_CACHE", f"{Path.home()}/.cache/spvgen")
    monkeypatch.setenv("SPVGEN_CACHE", cache)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    for name in "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path
