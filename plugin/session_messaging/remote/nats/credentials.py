"""The files that the settings name, as options for the NATS client. They are read afresh for each connection."""

import re
import ssl
from pathlib import Path
from typing import Any

from nats.aio.client import RawCredentials

from session_messaging.api import Refusal
from session_messaging.remote.nats.config import Config

_MAX_BYTES = 1 << 16
_JWT = re.compile(r"BEGIN NATS USER JWT-+\s+([\w.-]+)")
_SEED = re.compile(r"^SU[A-Z2-7]{56}\b", re.MULTILINE)


def client_options(config: Config) -> dict[str, Any]:
    options = _identity(config.credentials_file) if config.credentials_file else {}
    if config.ca_file or config.cert_file:
        options["tls"] = _tls(config)
    return options


def _identity(file: str) -> dict[str, Any]:
    """No error names the file, in case the secret itself was put in its place."""
    try:
        with Path(file).expanduser().open(encoding="utf-8-sig") as reader:
            text = reader.read(_MAX_BYTES).strip()
    except (OSError, ValueError, RuntimeError) as error:
        raise Refusal("nats_credentials", "credentialsFile cannot be read.", "Give the path of a text file.") from error
    jwt, seed = _JWT.search(text), _SEED.search(text)
    if jwt and seed:  # Rebuilt, because the client misreads CRLF and spins for ever on a file that it cannot parse.
        return {"user_credentials": RawCredentials(f"BEGIN NATS USER JWT\n{jwt[1]}\nBEGIN USER NKEY SEED\n{seed[0]}\n")}
    if seed:
        return {"nkeys_seed_str": seed[0]}
    if not text or "\n" in text:
        cure = "Give a .creds file, or one line: an NKey seed, user:password or a token."
        raise Refusal("nats_credentials", "credentialsFile holds no credentials.", cure)
    user, colon, password = text.partition(":")
    return {"user": user, "password": password} if colon else {"token": text}


def _tls(config: Config) -> ssl.SSLContext:
    try:
        authority, certificate, key = (
            Path(file).expanduser() if file else None for file in (config.ca_file, config.cert_file, config.key_file)
        )
        context = ssl.create_default_context(cafile=authority)
        if certificate:  # With no password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(certificate, key, password="")
    except (OSError, ValueError, RuntimeError) as error:
        raise Refusal(
            "nats_tls",
            "caFile, certFile or keyFile cannot be loaded.",
            "Give the paths of PEM files, with the key unencrypted.",
        ) from error
    return context
