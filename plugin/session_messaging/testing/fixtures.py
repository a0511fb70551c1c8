"""Pytest fixtures. Put `pytest_plugins = ["session_messaging.testing.fixtures"]` in your `conftest.py`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from session_messaging.testing import DshRig, EmbeddedRig, Model, Rig
from session_messaging.testing.rig import Rows

Start = Callable[..., Rig]


@pytest.fixture
def start_host(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Start]:
    """Start a `Rig` class. All that one test starts share a model and, unless given a `home`, a home."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model = Model()
    with ExitStack() as running:

        def start(host: Callable[..., Rig], rows: Rows | None = None, home: Path | None = None, **options: Any) -> Rig:
            return running.enter_context(host(home or tmp_path / "home", rows, model, **options))

        yield start


@pytest.fixture
def start_embedded(start_host: Start) -> Start:
    """`start_embedded(rows)` gives a running `EmbeddedRig`."""
    return lambda *rows, **options: start_host(EmbeddedRig, *rows, **options)


@pytest.fixture
def start_dsh(start_host: Start) -> Start:
    """`start_dsh(rows)` gives a running `DshRig`."""
    return lambda *rows, **options: start_host(DshRig, *rows, **options)


@pytest.fixture(params=["embedded", "dsh"])
def start(request: pytest.FixtureRequest) -> Start:
    """`start(rows)` gives a running `Rig`. The test runs once for each host."""
    chosen: Start = request.getfixturevalue(f"start_{request.param}")
    return chosen
