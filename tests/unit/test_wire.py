import json
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from session_messaging.hosts.dsh.wire import decode

KEYS = st.sampled_from(["id", "method", "params", "result", "error", "message"])
PACKETS = st.recursive(
    st.none() | st.integers() | st.text(max_size=3), lambda v: st.lists(v) | st.dictionaries(KEYS, v)
)


@given(st.binary() | PACKETS.map(lambda packet: json.dumps(packet).encode()))
def test_a_line_is_a_well_formed_packet_or_nothing(line):
    if (packet := decode(line)) is not None:
        assert isinstance(packet["params"], dict) if "method" in packet else "id" in packet


def test_the_child_survives_a_garbled_wire_and_ends_with_its_input(tmp_path):
    command = [sys.executable, "-m", "session_messaging.hosts.dsh", tmp_path]
    garbage = [
        b"\xff\xfe",
        b"[" * 200_000,
        b'{"id": 7, "result": 1}',
        b'{"method": "nothing", "params": {}}',
        b"9" * 9000,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        child.stdin.write(b"\n".join([*garbage, b'{"id": 1, "method": "call", "params": {}}\n']))
        child.stdin.flush()
        answer = json.loads(child.stdout.readline())
        child.stdin.close()

        assert (answer["id"], "error" in answer, child.wait(30)) == (1, True, 0)
