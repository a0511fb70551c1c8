"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import inspect
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from session_messaging import Embedded, Messaging, Turn, hookspecs
from session_messaging.cli import main
from session_messaging.config.patch_files import parse_patches
from session_messaging.config.rows import MAIN_ROW, installed
from session_messaging.config.settings import config_schema
from session_messaging.hosts import embedded
from session_messaging.runtime import Hooks
from session_messaging.testing import Model
from session_messaging.testing.dsh_process import dsh_environment
from session_messaging.testing.model_server import ModelServer
from session_messaging.tools import declared_tools

ROOT = Path(__file__).parents[1]
THIRD_PARTY = ROOT / "tests" / "third_party"
PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
ROWS = {row: point.load() for row, point in installed().items() if row.startswith(MAIN_ROW)}


def blocks(language):
    """Each fenced block's page and code, and what the page says that it prints."""
    pattern = rf"(?ms)^```{language}\n(.*?)^```\n(?:\nIt prints:\n\n```text\n(.*?)^```)?"
    return [
        pytest.param(code, output, id=f"{page}-{number}")
        for page, text in PAGES.items()
        for number, (code, output) in enumerate(re.findall(pattern, text))
    ]


def missing(names, *pages):
    text = "".join(PAGES[page] for page in pages)
    return [name for name in names if not re.search(rf"`[^`\n]*\b{re.escape(name)}\b[^`\n]*`", text)]


def pages_of(row):
    name = row.removeprefix(MAIN_ROW).lstrip("-")
    return {"": ("tools.md", "configuration.md"), "nats": ("machines.md",)}.get(name, (f"{name}.md",))


@pytest.mark.parametrize("row", ROWS)
def test_every_tool_argument_and_setting_is_documented(row):
    tools = declared_tools(ROWS[row])
    arguments = [name for tool in tools for name in tool.shape.properties]

    assert missing([row, *arguments, *config_schema(ROWS[row])], *pages_of(row)) == []
    for page in {"tools.md", pages_of(row)[0]}:
        assert missing([tool.name for tool in tools], page) == []


def test_every_hook_method_and_command_is_documented():
    hooks = [name for name, _ in inspect.getmembers(hookspecs, inspect.isfunction)]
    members = [name for owner in (Embedded, Turn) for name in vars(owner) if not name.startswith("_")]

    assert "turn_trigger" in hooks
    assert missing(hooks, "plugins.md") == []
    assert missing([*members, *embedded.__all__], "embedding.md") == []
    surface = [name for name in dir(Messaging) if not name.startswith(("_", "session_")) and name != "start"]
    assert missing(surface, "plugins.md", "transports.md") == []
    assert missing(main.list_commands(None), "cli.md") == []


def test_links_lead_to_files_and_headings():
    broken = []
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else ROOT / "docs"
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            path = folder / (target or page)
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8")) if anchor and path.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            broken += [(page, target, anchor)] * (not path.exists() or (bool(anchor) and anchor not in anchors))
    assert broken == []


@pytest.mark.parametrize(("code", "output"), blocks("yaml"))
def test_patch_examples_are_valid(code, output, monkeypatch):
    monkeypatch.syspath_prepend(THIRD_PARTY)
    rows = Hooks().load_config([parse_patches(code.encode(), "example")])
    assert rows
    assert [row.fault for row in rows if row.fault] == []


@pytest.mark.parametrize(("code", "output"), blocks("python"))
def test_python_examples_run(code, output, tmp_path):
    """A block that starts with a file name is a test, or the plugin that the tests install."""
    name = named[1] if (named := re.match(r"# (\w+\.py)\n", code)) else "example.py"
    if (THIRD_PARTY / name).exists():
        assert code.partition("\n")[2] == (THIRD_PARTY / name).read_text("utf-8")
        return
    (tmp_path / name).write_text(code.replace('"deepseek:deepseek-flash"', '"test"'), "utf-8")
    command = [sys.executable, *["-m", "pytest"] * name.startswith("test_"), name]
    with closing(ModelServer(Model())) as server:
        environment = dsh_environment(tmp_path / "home", server.url) | {"XDG_CACHE_HOME": str(tmp_path)}
        environment["PYTHONPATH"] = os.pathsep.join([str(THIRD_PARTY), *filter(None, [os.environ.get("PYTHONPATH")])])
        environment["PYTHONIOENCODING"] = "utf-8"
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout == output or not output
