"""Agent sessions find, message and open each other: in DeepSeek Harness, or in-process in Python."""

from session_messaging import api
from session_messaging.api import *  # noqa: F403
from session_messaging.hosts import embedded
from session_messaging.hosts.dsh.bundle import patch_path
from session_messaging.hosts.embedded import *  # noqa: F403

__all__ = ["patch_path"]
__all__ += embedded.__all__
__all__ += api.__all__
