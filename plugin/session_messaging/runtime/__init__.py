"""Plugins: how they are configured, mounted, called and undone."""

from session_messaging.config.rows import MAIN_ROW, Layer, Row
from session_messaging.config.schema import About
from session_messaging.runtime.context import Context
from session_messaging.runtime.core import Runtime
from session_messaging.runtime.hooks import Hooks
from session_messaging.timing import Clock
from session_messaging.tools import Tool, tool

__all__ = ["MAIN_ROW", "About", "Clock", "Context", "Hooks", "Layer", "Row", "Runtime", "Tool", "tool"]
