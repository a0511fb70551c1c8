from session_messaging import Rights
from session_messaging.hosts.dsh.index import fields_of


def test_dsh_permissions_rank_from_read_only_to_full_access():
    settings = [
        ("read-only", "read-only"),
        ("custom", "workspace-write"),
        ("auto", "danger-full-access"),
        ("danger-full-access", "danger-full-access"),
        (None, None),
    ]
    ranks = [
        fields_of({"cwd": "", "activeAt": 0, "dependent": False, "permission": p, "sandbox": s})["rights"]
        for p, s in settings
    ]
    assert ranks == [*Rights, Rights.FULL_ACCESS]
