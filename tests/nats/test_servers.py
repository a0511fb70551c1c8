"""Servers as they are run in earnest: in a cluster, with account limits, and with newer ack subjects."""

import pytest

from chaos.nats_server import NatsCluster, NatsServer, connected
from session_messaging.remote.nats import stream
from session_messaging.testing import until
from tests.nats.network import NewAckSubjects, diagnose
from tests.support import need

ONE_REPLICA = {"name": "SESSION_MESSAGING", "subjects": ["session-messaging.mail.*.*"], "retention": "workqueue"}


@pytest.fixture
def cluster(tmp_path):
    need("nats-server")
    with NatsCluster(tmp_path / "cluster") as running:
        yield running


def limited(limits):
    """Settings under which every client is in an account with these JetStream limits."""
    return f"accounts {{ app {{ jetstream {{ {limits} }}, users: [{{user: anyone}}] }} }}\nno_auth_user: anyone"


def denying(*subjects):
    """Settings under which no client may publish to these subjects."""
    user = f"{{user: anyone, permissions: {{publish: {{deny: {list(subjects)}}}}}}}"
    return f"authorization {{ users: [{user}] }}\nno_auth_user: anyone"


@pytest.mark.parametrize("existing", [False, True], ids=["new stream", "stream of one replica"])
def test_mail_flows_after_the_node_that_leads_the_stream_dies(cluster, pair, existing):
    if existing:
        assert "config" in cluster.nodes["node0"].ask("STREAM.CREATE.SESSION_MESSAGING", ONE_REPLICA)
    east, west = pair({"servers": cluster.urls}, {"servers": cluster.urls[::-1]})
    until(lambda: cluster.replicated("east", "west"), 60)

    dead = cluster.leader()
    dead.kill()
    east.send(west, "there")
    west.send(east, "and back")

    until(lambda: (west.received, east.received) == (["there"], ["and back"]), 120)
    until(lambda: all(diagnose(servers=[url], machine="east").ok for url in cluster.urls if url != dead.url), 60)


def test_a_stream_whose_only_node_is_down_is_blamed_and_is_mended_when_that_returns(cluster, pair, monkeypatch):
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 2)
    cluster.nodes["node0"].ask("STREAM.CREATE.SESSION_MESSAGING", ONE_REPLICA)
    dead = cluster.leader()
    dead.kill()
    healthy = next(url for url in cluster.urls if url != dead.url)

    finding = diagnose(servers=[healthy])
    assert finding.text.startswith(f"NATS: {healthy} answers, but the nodes of its cluster that keep the stream")
    assert (finding.ok, finding.cure) == (False, "Start the nodes that are down.")

    dead.start()
    until(lambda: diagnose(servers=[healthy]).ok and cluster.replicated(), 90)


def test_a_user_who_may_not_add_replicas_still_has_mail_and_is_told(pair, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 2)
    with NatsCluster(tmp_path / "cluster", denying("$JS.API.STREAM.UPDATE.>")) as cluster:
        cluster.nodes["node0"].ask("STREAM.CREATE.SESSION_MESSAGING", ONE_REPLICA)
        east, west = pair({"servers": cluster.urls}, {"servers": cluster.urls})
        until(lambda: "[nats_replicas]" in caplog.text)
        east.send(west, "all the same")
        until(lambda: west.received)
        assert "nats_permissions" not in caplog.text
        finding = diagnose(servers=cluster.urls[:1], machine="east")
        assert not finding.ok
        assert "$JS.API.STREAM.UPDATE.SESSION_MESSAGING" in finding.cure


def test_mail_is_acknowledged_on_version_2_subjects(pair, server):
    with NewAckSubjects(server.port, "nats") as newer:
        east, west = pair({"main": {"maxMessagesPerMinute": 100}}, {"servers": [newer.url]})
        bodies = [str(number) for number in range(18)]
        for body in bodies:
            east.send(west, body)
        until(lambda: west.received == bodies)
        until(lambda: server.ask("STREAM.INFO.SESSION_MESSAGING")["state"]["messages"] == 0)


@pytest.mark.parametrize("room", ["1GB", "8MB"])
def test_an_account_that_requires_max_bytes(pair, tmp_path, room):
    with NatsServer(tmp_path / "limited", limited(f"max_bytes_required: true, max_file: {room}")) as server:
        east, west = pair({"servers": [server.url]}, {"servers": [server.url]})
        east.send(west, "within limits")
        until(lambda: west.received)
        assert diagnose(servers=[server.url]).ok


@pytest.mark.parametrize("limits", ["max_bytes_required: true, max_file: 1MB", "max_ack_pending: 1"])
def test_doctor_fails_an_account_that_has_no_room(tmp_path, limits):
    need("nats-server")
    with NatsServer(tmp_path / "limited", limited(limits)) as server:
        finding = diagnose(servers=[server.url])
        assert (finding.ok, finding.cure) == (False, "Check the account's limits, and the server's log.")


def test_doctor_leaves_a_running_machine_and_waiting_mail_alone(pair, server):
    east, west = pair()
    consumer = server.ask("CONSUMER.INFO.SESSION_MESSAGING.east")["config"]
    west.rig.quit()
    server.ask("CONSUMER.DELETE.SESSION_MESSAGING.west")
    east.send(west, "on the server")
    until(lambda: server.ask("STREAM.INFO.SESSION_MESSAGING")["state"]["messages"])
    assert all(diagnose(servers=[server.url], machine=name).ok for name in ("east", "west"))
    assert server.ask("CONSUMER.INFO.SESSION_MESSAGING.east")["config"] == consumer
    east.rig.quit()
    west.rig.start()
    connected(west.rig)
    until(lambda: west.received == ["on the server"])
