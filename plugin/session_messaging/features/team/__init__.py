"""The `session-messaging-team` row: aliases and groups, broadcasts, replies, and closing sessions."""

from session_messaging.features.team.plugin import Team

__all__ = ["Team"]
