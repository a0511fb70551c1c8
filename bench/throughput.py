"""The embedded host under 100 concurrent senders, against SQLite's own commit rate."""

import asyncio
import time
from statistics import median

from bench.figures import Figure
from bench.homes import NO_LIMITS, bare_commits_per_second, scratch
from session_messaging import Embedded

SENDERS = 100
EACH = 30


async def read_per_second(home, recipients: int) -> float:
    read = 0

    async def turn(turn):
        nonlocal read
        read += len(turn.messages)

    async def send(sender, recipient):
        for number in range(EACH):
            text = f"message number {number:5}"
            await app.call(sender, "session_send_message", session_id=recipient, message=text, reply=False)

    async with Embedded(turn, home, patches=[[{"id": "session-messaging", "config": NO_LIMITS}]]) as app:
        sessions = await asyncio.gather(*(app.open(f"S{number}") for number in range(SENDERS + recipients)))
        await app.idle()
        began = time.perf_counter()
        await asyncio.gather(*(send(sessions[n], sessions[SENDERS + n % recipients]) for n in range(SENDERS)))
        await app.idle()
        assert read == SENDERS * EACH
        return read / (time.perf_counter() - began)


def measure():
    for recipients in (1, 10, 100):
        ours, bare = [], []
        for _ in range(5):
            with scratch() as home:
                ours.append(asyncio.run(read_per_second(home, recipients)))
                bare.append(bare_commits_per_second(home))
        name = f"Embedded, {SENDERS} senders to {recipients}, accepted to read"
        yield Figure(name, median(ours), "/s", median(bare), at_least=0.25)
