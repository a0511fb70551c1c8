"""The `session-messaging-nats` row: sessions on other machines, through a NATS JetStream server.

Every two machines exchange numbered letters (`channels`), which carry mail one way (`departures`) and news of it
the other (`arrivals`). Each machine also broadcasts who it has (`sessions`). All of that is work on the store; only
`connector`, `server` and `stream` touch the network.
"""

from session_messaging.remote.nats.plugin import Nats

__all__ = ["Nats"]
