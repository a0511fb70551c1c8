"""DSH's page in Debian's Chromium. `open_page(rig, session)` gives a `DshPage`."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dsh_page import DshPage
from tests.support import need

PATIENCE_MS = 45_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright runs, its event loop keeps async tests from starting theirs."""
    need("chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def open_page(browser):
    """`open_page(rig, session=None, language="en" or "zh", scheme="light" or "dark")`."""
    with ExitStack() as contexts:

        def open_page(rig, session=None, *, language="en", scheme="light", **options):
            locale = {"en": "en-US", "zh": "zh-CN"}[language]
            options = {"viewport": {"width": 1360, "height": 860}} | options
            context = contexts.enter_context(browser.new_context(locale=locale, color_scheme=scheme, **options))
            context.set_default_timeout(PATIENCE_MS)
            page = DshPage(context.new_page(), rig)
            page.load(session)
            return page

        yield open_page


@pytest.fixture
def gadget(tmp_path):
    """A copy of a third-party plugin that a test may edit: its module, and the `env` that installs it."""
    folder = shutil.copytree(Path(__file__).parent / "third_party", tmp_path / "site")
    path = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
    return folder / "gadget.py", {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
