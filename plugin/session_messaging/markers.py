"""The decorators that declare a hook, and that implement one."""

import pluggy

PROJECT = "session_messaging"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
