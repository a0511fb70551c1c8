import pytest

from session_messaging.messaging.config import Config, workspace_pattern
from session_messaging.messaging.places import Reach, canonical

PLACES = ["/w/app", "/w/app/api", "/w", "/w/apple", "/srv/shared/x"]


def test_spellings_of_one_windows_folder():
    assert {canonical(path) for path in (r"C:\x", "c:/x/", r"c:\X\y\..")} == {"c:/x"}


@pytest.mark.parametrize(
    ("config", "reachable"),
    [
        ({}, PLACES),
        ({"scope": "same-cwd"}, ["/w/app"]),
        ({"scope": "same-root"}, ["/w/app", "/w/app/api", "/w"]),
        ({"scope": "same-cwd", "allow_cwds": ("/srv/shared/",)}, ["/w/app", "/srv/shared/x"]),
        ({"allow_cwds": ("/srv/shared", "/w/appl")}, ["/w/app", "/srv/shared/x"]),
        ({"cross_workspace": False, "scope": "same-root", "allow_cwds": ("/srv",)}, ["/w/app"]),
    ],
)
def test_reach(config, reachable):
    settings = Config(**config)
    reach = Reach(settings.cross_workspace, settings.scope, settings.allow_cwds)
    assert [place for place in PLACES if reach.allows(canonical("/w/app"), canonical(place))] == reachable


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("Prod", "/srv/production", True),
        ("a.c", "/abc", False),
        ("/^.srv.*D$/i", "/srv/prod", True),
        ("/srv/prod/", "/srv/prod", True),
        ("/srv/c++/", "/srv/c++", True),
        ("D:\\Live\\", "d:/live", True),
    ],
)
def test_approval_patterns(pattern, path, matches):
    assert bool(workspace_pattern(pattern).search(path)) == matches


def test_an_approval_path_may_start_at_home_or_pass_through_a_link(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "live").symlink_to(tmp_path / "releases")
    assert workspace_pattern("~/live").search(canonical(str(tmp_path / "releases" / "api")))
