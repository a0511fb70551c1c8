"""Wine keeps no access lists as Windows does, so this checks what is asked of Windows, and what Wine makes of it."""

import ctypes
import os
import struct
from contextlib import ExitStack, closing

import pytest

from session_messaging.hosts.dsh.bundle import patch_path
from session_messaging.hosts.dsh.installer import install
from session_messaging.store import Store, owner_only

SYSTEM, ADMINISTRATORS, EVERYONE = "S-1-5-18", "S-1-5-32-544", "S-1-1-0"
FULL_ACCESS, PASSED_ON, NOT_INHERITED = 0x1F01FF, 0x3, 0x80000000


def entries(access_list):
    """Each entry's account, flags and rights."""
    found, start = {}, 8
    for _ in range(struct.unpack_from("<H", access_list, 4)[0]):
        _, flags, size, rights = struct.unpack_from("<BBHI", access_list, start)
        found[owner_only._name(ctypes.c_char_p(access_list[start + 8 :]))] = flags, rights
        start += size
    return found


@pytest.fixture
def written(monkeypatch):
    """The owners and the access lists that were given to Windows."""
    owners, lists, write = [], [], owner_only._write

    def spy(folder, parts, owner, access_list):
        if owner:
            owners.append(owner_only._name(owner))
        if access_list:
            assert parts & NOT_INHERITED
            lists.append(owner_only._bytes(access_list))
        write(folder, parts, owner, access_list)

    monkeypatch.setattr(owner_only, "_write", spy)
    return owners, lists


@pytest.mark.parametrize("exists", [False, True])
def test_the_store_is_closed_to_other_users(tmp_path, exists):
    folder = tmp_path / "store"
    if exists:
        folder.mkdir()
        with ExitStack() as memory:
            _, open_to_all = owner_only._parse(f"D:(A;OICI;FA;;;{EVERYONE})", memory)
            owner_only._write(folder, owner_only._ACCESS_LIST, None, open_to_all)
        assert EVERYONE in entries(owner_only._read(folder)[1])

    with closing(Store(folder)):
        owner, access_list = owner_only._read(folder)

    assert entries(access_list).keys() <= {owner, SYSTEM, ADMINISTRATORS}


def test_what_an_elevated_process_made_goes_to_the_user(tmp_path, monkeypatch, written):
    monkeypatch.setattr(owner_only, "_read", lambda folder: (ADMINISTRATORS, b""))
    owner_only.make_private(tmp_path)
    [user], [access_list] = written
    assert user.startswith("S-1-5-21-")
    assert entries(access_list) == dict.fromkeys([user, SYSTEM, ADMINISTRATORS], (PASSED_ON, FULL_ACCESS))


def test_a_visiting_administrator_leaves_the_owner_in_and_a_right_list_alone(tmp_path, monkeypatch, written):
    owners, lists = written
    owner = owner_only._this_user()
    monkeypatch.setattr(owner_only, "_this_user", lambda: "S-1-5-21-1-2-3-500")
    monkeypatch.setattr(owner_only, "_read", lambda folder: (owner, b"".join(lists)))
    for _ in range(2):
        owner_only.make_private(tmp_path)
    assert owners == []
    assert [set(entries(access_list)) for access_list in lists] == [{owner, SYSTEM, ADMINISTRATORS}]


def test_no_lasting_folder_is_made_in_the_mode_that_locks_the_user_out_when_elevated(tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), mkdir(path, mode)))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    install(tmp_path, "web")
    patch_path()
    Store(tmp_path / "store").close()

    assert set(modes) == {0o777}
