"""On DSH, a store that cannot be opened must reach the model as a tool error."""

from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from tests.support import refused


def test_a_damaged_store_is_kept_and_moving_it_away_is_the_cure(start_dsh, tmp_path):
    path = tmp_path / "home" / FOLDER / FILE
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a database" * 1000)
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")

    with refused("store_corrupt", str(path)):
        rig.send(sender, recipient, "hi")
    assert path.read_bytes() == b"not a database" * 1000

    path.rename(path.with_suffix(".damaged"))
    assert rig.send(sender, recipient, "hi")["outcome"] == "started"
