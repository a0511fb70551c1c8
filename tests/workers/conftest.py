import os
import tempfile
from functools import partial
from pathlib import Path

import pytest

from tests.support import need


@pytest.fixture
def scratch(monkeypatch):
    """A folder outside /tmp, where DSH's sandbox would allow any write. Git ignores the machine's config."""
    need("git", "bwrap")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def on_dsh(scratch, start_dsh):
    return partial(start_dsh, home=scratch / "home")


@pytest.fixture
def on_embedded(scratch, start_embedded):
    return partial(start_embedded, home=scratch / "home")


@pytest.fixture(params=["embedded", "dsh"])
def on_host(request):
    return request.getfixturevalue(f"on_{request.param}")
