"""What JetStream keeps for us: one stream for all mail, and one consumer of it for each machine."""

import re
from contextlib import suppress
from itertools import product

import nats.errors
from attrs import frozen
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError, NotFoundError

from session_messaging.api import DAY, Refusal
from session_messaging.remote.nats.client import heed

STREAM = "SESSION_MESSAGING"
ROOT = "session-messaging"
TIMEOUT_SECONDS = 5
#: The fewest copies with which a cluster outlives one of its nodes.
REPLICAS = 3
#: Only `Stream.replicate` needs these, so a machine that is denied them still works.
OPTIONAL_SUBJECTS = (f"$JS.API.STREAM.INFO.{STREAM}", f"$JS.API.STREAM.UPDATE.{STREAM}")
#: JetStream's error codes for a cluster with no leader, and for a stream or a consumer whose nodes are down.
NODES_DOWN = (10008, 10118, 10119)
_NAME_IN_USE = 10058
#: No limit, unless the account demands one. A full stream drops its oldest letters, which their senders repeat.
_SIZES = (None, 64 << 20, 16 << 20, 4 << 20)
_CONFIG = api.StreamConfig(
    name=STREAM,
    subjects=[f"{ROOT}.mail.*.*"],
    retention=api.RetentionPolicy.WORK_QUEUE,
    max_age=7 * DAY,
    max_msgs_per_subject=10_000,
)


@frozen
class Consumer:
    """Who takes a machine's mail."""

    store: str
    process: str
    #: That process is connected now.
    listening: bool
    #: It is in a cluster, and would not outlive its node.
    lacks_replicas: bool


class Stream:
    """As the machine `name` uses it."""

    def __init__(self, client: Client, name: str) -> None:
        self._jetstream, self._name = client.jetstream(timeout=TIMEOUT_SECONDS), name
        # Version 2 of the subject has a domain and an account before the stream (ADR-15).
        self._acknowledgement = re.compile(rf"\$JS\.ACK\.(?:[^.]+\.[^.]+\.)?{STREAM}\.{name}\.")

    async def consumer(self) -> Consumer | None:
        """Asking also shows that the server still answers."""
        try:
            return _consumer_of(await heed(self._jetstream.consumer_info(STREAM, self._name)))
        except NotFoundError:
            return None

    async def add_consumer(self, inbox: str, store: str, process: str) -> Consumer:
        """The stream is created too, if it is missing."""
        config = api.ConsumerConfig(
            name=self._name,
            durable_name=self._name,
            description=f"{store} {process}",
            filter_subject=f"{ROOT}.mail.{self._name}.*",
            deliver_subject=inbox,
            max_ack_pending=16,
        )
        try:
            return _consumer_of(await heed(self._jetstream.add_consumer(STREAM, config)))
        except NotFoundError:
            await self._create()
            return _consumer_of(await heed(self._jetstream.add_consumer(STREAM, config)))

    async def delete_consumer(self) -> None:
        with suppress(NotFoundError):
            await heed(self._jetstream.delete_consumer(STREAM, self._name))

    async def replicate(self) -> bool:
        """Ask for `REPLICAS` copies of the stream, which its consumers follow. False if the cluster says no."""
        try:
            config = (await heed(self._jetstream.stream_info(STREAM))).config
            if (config.num_replicas or 1) < REPLICAS:
                await heed(self._jetstream.update_stream(config, num_replicas=REPLICAS))
        except (APIError, nats.errors.TimeoutError):  # A request that the user is denied gets no answer.
            return False
        return True

    def is_acknowledgement(self, subject: str) -> bool:
        """Whether publishing to `subject` acknowledges this machine's mail. Any client can name a reply subject."""
        return bool(self._acknowledgement.match(subject))

    async def _create(self) -> None:
        """Take the first shape that the server and the account allow."""
        refusals = []
        for replicas, size in product((REPLICAS, 1), _SIZES):
            try:
                await heed(self._jetstream.add_stream(_CONFIG, num_replicas=replicas, max_bytes=size))
                return
            except APIError as error:
                if error.err_code == _NAME_IN_USE:  # Another machine has just created it.
                    return
                refusals.append(error)
        raise refusals[-1]


def unreplicated() -> Refusal:
    return Refusal(
        "nats_replicas",
        f"The stream {STREAM} has under {REPLICAS} replicas, so the loss of one node can stop all mail.",
        f"Have {REPLICAS} nodes up, and let one machine's user publish to {' and '.join(OPTIONAL_SUBJECTS)}.",
    )


def _consumer_of(info: api.ConsumerInfo) -> Consumer:
    store, _, process = (info.config.description or "").partition(" ")
    cluster = info.cluster or api.ClusterInfo()
    copies = 1 + len(cluster.replicas or ())
    return Consumer(store, process, bool(info.push_bound), lacks_replicas=bool(cluster.name) and copies < REPLICAS)
