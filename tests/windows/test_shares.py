"""Windows signs in to a host as soon as a path on it is looked at, so a path that a model wrote must not be."""

import ntpath
import os
import re

import pytest

from session_messaging import Refusal
from session_messaging.messaging.places import canonical
from tests.support import refused

ROWS = {"coordination": {}, "team": {}}
OWN = r"\\files.invalid\team"
FOREIGN = [
    r"\\foreign.invalid\share\x",
    "//foreign.invalid/share/x",
    r"/\foreign.invalid\share\x",
    r"\\foreign.invalid@SSL\share\x",
    r"\\?\UNC\foreign.invalid\share\x",
    r"\\.\UNC\foreign.invalid\share\x",
    r"\??\UNC\foreign.invalid\share\x",
    r"\\?\GLOBALROOT\Device\Mup\foreign.invalid\share\x",
    r"\??\GLOBALROOT\Device\Mup\foreign.invalid\share\x",
    r"\\.\C:\..\UNC\foreign.invalid\share\x",
    r"\x\..\??\UNC\foreign.invalid\share\x",
    r"\\files.invalid\..\foreign.invalid\share\x",
    r"\\files.invalid\team.foreign.invalid\x",
]


@pytest.fixture
def looked_at(tmp_path, monkeypatch):
    """Notes each file call that could leave the machine, and lets none through. A local folder plays `OWN`."""
    noted, share = [], tmp_path / "share"
    (share / "app" / "src").mkdir(parents=True)

    def spy(call):
        def look(path, *arguments, **options):
            text = str(path).replace("/", "\\")
            if text.lower().startswith(OWN + "\\"):
                inside = text[len(OWN) :].replace("\\link", "\\src")
                found = call(f"{share}{inside}", *arguments, **options)
                return re.sub(r"(?i).*\\share", lambda _: OWN, found) if isinstance(found, str) else found
            if ntpath.normpath(text).startswith(("\\\\", "\\??\\")) and ".invalid" in text:
                noted.append(text)
                return call(tmp_path / "nothing", *arguments, **options)
            return call(path, *arguments, **options)

        return look

    for name in ("stat", "lstat", "readlink", "scandir", "listdir", "access"):
        monkeypatch.setattr(os, name, spy(getattr(os, name)))
    for name in ("realpath", "isdir", "isfile", "islink", "exists", "lexists"):
        monkeypatch.setattr(ntpath, name, spy(getattr(ntpath, name)))
    return noted


@pytest.mark.parametrize("on_a_share", [False, True])
def test_no_tool_looks_at_a_share_that_a_model_names(start_embedded, looked_at, on_a_share):
    rig = start_embedded(ROWS)
    session = rig.run(lambda: rig.app.open("A", OWN + r"\app" if on_a_share else rig.workspace("main")))

    for path in FOREIGN:
        with refused("bad_workspace"):
            rig.call(session, "session_create", title="New", message="hi", workspace=path)
        assert rig.call(session, "session_claim", resource=path).text
        assert rig.call(session, "session_decide", statement="Use it.", about=path).text
        assert "Use it." in rig.call(session, "session_decisions", about=path).text
        with pytest.raises(Refusal, match=r"not a workspace|absolute path"):
            rig.call(session, "session_close", workspace=path)

    assert looked_at == []


def test_a_workspace_on_a_share_works(start_embedded, looked_at):
    rig = start_embedded(ROWS)
    first, second = (rig.run(lambda: rig.app.open("On the share", OWN + r"\app")) for _ in range(2))

    rig.call(first, "session_claim", resource="src")
    for spelling in (r"src\a.py", OWN.upper() + r"\app\src", r"\\?\UNC\files.invalid\team\app\src", "link/a.py"):
        with refused("claimed"):
            rig.call(second, "session_claim", resource=spelling)
    assert rig.call(first, "session_decide", statement="Keep it.", about=OWN + r"\app\src").value["about"] == "src"
    assert rig.call(first, "session_create", title="Below", message="hi", workspace=OWN + r"\app\src").value
    assert rig.call(rig.session("Local"), "session_create", title="There", message="hi", workspace=OWN + r"\app").value
    assert looked_at == []


@pytest.mark.parametrize("prefix", ["\\\\?\\", "\\\\.\\", "\\??\\", "//?/"])
def test_a_device_prefix_does_not_make_another_place(prefix, tmp_path):
    assert canonical(f"{prefix}{tmp_path}") == canonical(str(tmp_path))
