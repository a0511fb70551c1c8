"""TLS, credentials, permissions and `doctor`, each against a server that demands it."""

import logging
import re
from pathlib import Path

import pytest

from chaos.nats_server import NatsServer, connected, online
from session_messaging.testing import DshRig, until
from tests.nats.keys import Identity, certificate, operator_mode
from tests.nats.network import Stranger, diagnose, listed, mail

SECRET = "hunter2-s3cret"
MANUAL = Path(__file__).parents[2] / "docs" / "machines.md"


def written(path, text):
    path.write_text(text, newline="")
    return str(path)


def by_nkey():
    user = Identity()
    return f"authorization {{ users: [{{nkey: {user.public}}}] }}", user.seed


@pytest.mark.parametrize(
    "make",
    [
        lambda: (f'authorization {{ token: "{SECRET}" }}', f"{SECRET}\n"),
        lambda: (f'authorization {{ user: bob, password: "a:{SECRET}" }}', f"\ufeffbob:a:{SECRET}\r\n"),
        by_nkey,
        operator_mode,
    ],
    ids=["token", "password", "nkey", "creds"],
)
def test_each_kind_of_credentials_file(make, pair, tmp_path):
    settings, credentials = make()
    with NatsServer(tmp_path / "guarded", settings) as server:
        access = {"servers": [server.url], "credentialsFile": written(tmp_path / "credentials", credentials)}
        assert diagnose(**access).ok
        assert "rejected this machine's credentials" in diagnose(servers=[server.url]).text
        east, west = pair(access, access)
        east.send(west, "signed in")
        until(lambda: west.received == ["signed in"])


def test_mutual_tls_with_credentials_on_dsh(pair, tmp_path, server):
    theirs, ours = certificate(tmp_path / "server.pem"), certificate(tmp_path / "client.pem")
    tls = f'tls {{ cert_file: "{theirs}", key_file: "{theirs.with_suffix(".key")}", ca_file: "{ours}", verify: true }}'
    settings, credentials = operator_mode()
    with NatsServer(tmp_path / "guarded", f"{tls}\n{settings}") as guarded:
        servers = [guarded.url.replace("nats:", "tls:")]
        files = {"caFile": theirs, "certFile": ours, "keyFile": ours.with_suffix(".key")}
        access = {key: str(path) for key, path in files.items()}
        access |= {"servers": servers, "credentialsFile": written(tmp_path / "user.creds", credentials)}
        assert "self-signed certificate" in diagnose(servers=servers).text
        assert "certFile" in diagnose(servers=servers, caFile=str(theirs)).cure
        assert "the server has no TLS" in diagnose(**access | {"servers": [server.url]}).text
        assert "cannot be loaded" in diagnose(**access | {"keyFile": str(theirs)}).text
        east, west = pair(access | {"host": DshRig}, access)
        east.send(west, "in private")
        until(lambda: west.received == ["in private"])


def test_doctor_gives_each_problem_its_cure(tmp_path, server):
    assert diagnose().cure == 'Put its address in "servers".'
    assert diagnose(servers=[server.url], credentialsFile=str(tmp_path)).cure == "Give the path of a text file."
    assert "no credentials" in diagnose(servers=[server.url], credentialsFile=written(tmp_path / "c", "a\nb")).text
    with NatsServer(tmp_path / "plain", jetstream=False) as plain:
        assert diagnose(servers=[plain.url]).cure == "Start the server with -js."
    with NatsServer(tmp_path / "small", "max_payload: 64KB") as small:
        assert diagnose(servers=[small.url]).cure == "Set its max_payload to 1MB."
    server.kill()
    finding = diagnose(servers=[server.url])
    assert (finding.ok, finding.text) == (False, f"NATS: {server.url} does not answer.")


def test_secrets_reach_no_log_store_or_page(machine, rows, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with NatsServer(tmp_path / "guarded", f'authorization {{ token: "right-{SECRET}" }}') as server:
        file = written(tmp_path / "token", f"wrong-{SECRET}")
        rig = machine("home", servers=[server.url], credentialsFile=file)
        session = rig.session("Near")

        def sidebar():
            runtime = rig.app.runtime
            return repr(rig.look(lambda: runtime.hooks.sidebar_sections(rig.app.sessions()[0])))

        shown = [until(lambda: "rejected this machine's credentials" in (page := sidebar()) and page)]
        written(tmp_path / "token", f"right-{SECRET}")
        connected(rig)
        assert "Online" in sidebar()
        shown += [sidebar(), rig.call(session, "session_list", all_workspaces=True).text]
        with_password = server.url.replace("//", f"//bob:{SECRET}@")
        for wrong in ({"servers": [with_password]}, {"servers": with_password}, {"credentialsFile": SECRET}):
            rig.configure(rows("home", **wrong))
        shown.append(until(lambda: "cannot be read" in (page := sidebar()) and page))
    assert 'name that in "credentialsFile"' in caplog.text
    stored = b"".join(path.read_bytes() for path in rig.home.glob("session-messaging/messages.db*"))
    assert SECRET not in "".join([*shown, caplog.text, stored.decode("latin-1")])


def test_the_manuals_permissions_work_and_keep_one_machine_from_speaking_as_another(pair, tmp_path):
    user = re.search(r"\{ user: laptop.*?\n    \}\n", MANUAL.read_text(), re.DOTALL)[0]
    users = "".join(user.replace("laptop", name).replace("$LAPTOP_PASSWORD", "pw") for name in ("east", "west", "odd"))
    with NatsServer(tmp_path / "guarded", f"authorization {{ users: [\n{users}] }}") as server:
        east, west = pair(
            *(
                {"servers": [server.url], "credentialsFile": written(tmp_path / f"{name}.txt", f"{name}:pw")}
                for name in ("east", "west")
            )
        )
        with Stranger(server, "odd", user="odd", **{"pass": "pw"}) as odd:
            odd.publish("mail.west.east", {"number": 1 << 53, "after": 0, "letter": mail(west.session, "forged")})
            odd.publish("beat.east", {"store": "", "roster": "", "heard": {}, "sessions": []})
            odd.say(b"SUB session-messaging.mail.west.* 1\r\nSUB _INBOX.west.> 2\r\n")
            odd.say(b"PUB $JS.ACK._.szMpdrwD.SESSION_MESSAGING.west.1.1.1.1.0 0\r\n\r\n")
            assert len(odd.errors) == 5
            odd.say(b"PUB $JS.ACK._.szMpdrwD.SESSION_MESSAGING.odd.1.1.1.1.0 0\r\n\r\n")
            assert len(odd.errors) == 5
            odd.beat(listed())
            online(west.rig, "s1@odd")
        east.send(west, "genuine")
        until(lambda: west.received == ["genuine"])
        wrong_name = diagnose(servers=[server.url], machine="west", credentialsFile=str(tmp_path / "east.txt"))
        assert "denies this machine a subject" in wrong_name.text


def test_the_row_says_why_it_is_not_connected(machine, rows, server, tmp_path):
    rig = machine("home")

    def said(rig):
        troubles = rig.look(rig.app.runtime.hooks.row_troubles)
        return "".join(f"{each.text.en} {each.text.zh}" for each in troubles if not each.passing)

    connected(rig)
    assert rig.look(rig.app.runtime.hooks.row_troubles) == []
    twin = type(rig)(tmp_path / "twin", rows("home"))
    with twin:
        until(lambda: "名称已被另一台机器占用" in said(twin))
    with NatsServer(tmp_path / "plain", jetstream=False) as plain:
        rig.configure(rows("home", servers=[plain.url]))
        until(lambda: "Start the server with -js. NATS 服务器上的 JetStream 不可用" in said(rig))
    until(lambda: "does not answer" in said(rig) and "没有响应" in said(rig))
    with NatsServer(tmp_path / "guarded", 'authorization { token: "right" }') as guarded:
        rig.configure(rows("home", servers=[guarded.url]))
        until(lambda: "需要凭据" in said(rig))
