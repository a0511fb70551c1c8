"""The settings of the two homes, both when they are recorded and when they are opened."""

#: The recording passes this, so that one arrival from the peer has to wait.
MESSAGES_PER_MINUTE = 5


def home_rows(nats_url, hub_url, **tasks):
    return {
        "session-messaging": {"maxMessagesPerMinute": MESSAGES_PER_MINUTE},
        "handoff": {},
        "team": {},
        "tasks": tasks,
        "coordination": {},
        "nats": {"servers": [nats_url], "machine": "home", "trust": True},
        "hapi": {"apiUrl": hub_url, "publish": True, "trust": True},
    }


def peer_rows(nats_url):
    return {"handoff": {}, "nats": {"servers": [nats_url], "machine": "peer", "trust": True}}
