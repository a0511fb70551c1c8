"""Throwaway certificates and NATS identities."""

import base64
import json
import os
import subprocess
from pathlib import Path

import nkeys


def certificate(path: Path) -> Path:
    """Self-signed for 127.0.0.1, so it is its own authority. Its key is beside it, as `.key`."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(
        [*command.split(), "-addext", "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    return path


class Identity:
    def __init__(self, prefix: int = nkeys.PREFIX_BYTE_USER) -> None:
        self.seed = nkeys.encode_seed(os.urandom(32), prefix).decode()
        self._pair = nkeys.from_seed(bytearray(self.seed.encode()))
        self.public = self._pair.public_key.decode()

    def vouch(self, subject: "Identity", **claims) -> str:
        """A JWT about `subject`."""
        body = {"iat": 1, "iss": self.public, "sub": subject.public, "nats": {"version": 2, **claims}}
        signed = b".".join(_base64(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        return (signed + b"." + _base64(self._pair.sign(signed))).decode()


def operator_mode() -> tuple[str, str]:
    """The settings of a server that takes only JWT users, and the `.creds` file of one."""
    operator, user = Identity(nkeys.PREFIX_BYTE_OPERATOR), Identity()
    system, account = Identity(nkeys.PREFIX_BYTE_ACCOUNT), Identity(nkeys.PREFIX_BYTE_ACCOUNT)
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    storage = dict.fromkeys(("conn", "mem_storage", "disk_storage", "streams", "consumer"), -1)
    accounts = {
        system.public: operator.vouch(system, type="account"),
        account.public: operator.vouch(account, type="account", limits=free | storage),
    }
    settings = f"""operator: "{operator.vouch(operator, type="operator")}"
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload: {json.dumps(accounts)}
    """
    lines = ["-----BEGIN NATS USER JWT-----", account.vouch(user, type="user", **free), "------END NATS USER JWT------"]
    lines += ["", "-----BEGIN USER NKEY SEED-----", user.seed, "------END USER NKEY SEED------"]
    return settings, "\r\n".join(lines)


def _base64(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")
