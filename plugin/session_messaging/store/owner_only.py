"""A folder that only its owner and the machine's administrators can enter.

The script that builds the private environment loads this file too, so it needs only the standard library.
"""

import sys
from pathlib import Path

if sys.platform != "win32":

    def make_private(folder: Path) -> None:
        """Create `folder` if need be, and shut everyone else out."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)

else:
    import ctypes
    from contextlib import ExitStack
    from ctypes import byref, c_void_p
    from ctypes.wintypes import BOOL, DWORD, WORD

    _security, _kernel = ctypes.WinDLL("advapi32", use_last_error=True), ctypes.WinDLL("kernel32")
    _ADMINISTRATORS = "S-1-5-32-544"
    _FILE_OBJECT, _REVISION, _TOKEN_USER = 1, 1, 1
    _OWNER, _ACCESS_LIST, _NOT_INHERITED = 0x1, 0x4, 0x80000000
    _THIS_PROCESS_TOKEN = c_void_p(-4)

    def make_private(folder: Path) -> None:
        """Create `folder` if need be, and shut everyone else out of it and of what it holds.

        `mkdir(0o700)` is not enough. It does nothing before Python 3.11.10 and 3.12.4, nor to a folder that exists.
        In later versions it locks the user out of what an elevated process made, which the Administrators own.
        """
        folder.mkdir(parents=True, exist_ok=True)
        owner, access_list = _read(folder)
        takes_over = owner in (None, _ADMINISTRATORS)
        if takes_over:
            owner = _this_user()
        # Full access, passed on to files and folders, for the owner, the system and the Administrators.
        entries = "".join(f"(A;OICI;FA;;;{who})" for who in (owner, "SY", "BA"))
        with ExitStack() as memory:
            new_owner, new_list = _parse(f"O:{owner}D:P{entries}", memory)
            if takes_over:
                _write(folder, _OWNER, new_owner, None)
            if _bytes(new_list) != access_list:  # Writing it visits every file inside.
                _write(folder, _ACCESS_LIST | _NOT_INHERITED, None, new_list)

    def _read(folder: Path) -> tuple[str | None, bytes]:
        """Its owner, if its file system has owners, and its access list."""
        owner, access_list, whole = c_void_p(), c_void_p(), c_void_p()
        results = byref(owner), None, byref(access_list), None, byref(whole)
        if code := _security.GetNamedSecurityInfoW(str(folder), _FILE_OBJECT, _OWNER | _ACCESS_LIST, *results):
            raise ctypes.WinError(code)
        try:
            return _name(owner) if owner else None, _bytes(access_list)
        finally:
            _kernel.LocalFree(whole)

    def _write(folder: Path, parts: int, owner: c_void_p | None, access_list: c_void_p | None) -> None:
        values = owner, None, access_list, None
        if code := _security.SetNamedSecurityInfoW(str(folder), _FILE_OBJECT, DWORD(parts), *values):
            raise ctypes.WinError(code)

    def _parse(text: str, memory: ExitStack) -> tuple[c_void_p, c_void_p]:
        """The owner and the access list of a security descriptor. They last until `memory` closes."""
        owner, access_list, whole, unused = c_void_p(), c_void_p(), c_void_p(), byref(BOOL())
        _check(_security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, _REVISION, byref(whole), None))
        memory.callback(_kernel.LocalFree, whole)
        _check(_security.GetSecurityDescriptorOwner(whole, byref(owner), unused))
        _check(_security.GetSecurityDescriptorDacl(whole, unused, byref(access_list), unused))
        return owner, access_list

    def _this_user() -> str:
        """The same whether or not the process is elevated."""
        answer = ctypes.create_string_buffer(256)
        _check(_security.GetTokenInformation(_THIS_PROCESS_TOKEN, _TOKEN_USER, answer, len(answer), byref(DWORD())))
        return _name(c_void_p.from_buffer(answer))

    def _name(account: c_void_p) -> str:
        text = ctypes.c_wchar_p()
        _check(_security.ConvertSidToStringSidW(account, byref(text)))
        name = str(text.value)
        _kernel.LocalFree(text)
        return name

    def _bytes(access_list: c_void_p) -> bytes:
        if not access_list.value:
            return b""
        size = WORD.from_address(access_list.value + 2).value  # It follows two bytes of version.
        return ctypes.string_at(access_list, size)

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())
