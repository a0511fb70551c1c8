"""The row's settings, and how they and HAPI's own environment variables name a hub."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar
from urllib.parse import urlsplit
from uuid import NAMESPACE_URL, uuid5

from attrs import field, frozen

from session_messaging.api import About, BadSetting, NotSetUp, Refusal, SessionId, Text

TOKEN_CURE = "Set CLI_API_TOKEN to the hub's access token, or tokenFile to a file that holds it."
_URL_RULE = "must be an http:// or https:// address with no user name, password or query"
_URL_RULE_ZH = "须是 http:// 或 https:// 地址，且不含用户名、密码或查询参数。"
_HEADER_NAME, _HEADER_VALUE = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII), re.compile(r"[ -~]+")


@frozen
class Config:
    labels: ClassVar = {
        "apiUrl": Text("Hub address", "Hub 地址"),
        "tokenFile": Text("Token file", "令牌文件"),
        "publish": Text("Publish sessions", "发布会话"),
        "trust": Text("Trust the hub", "信任 hub"),
    }

    api_url: Annotated[
        str,
        About(
            "The hub's address. Empty: HAPI_API_URL, or with neither, local sessions only.",
            zh="HAPI hub 的地址。留空则读取 HAPI_API_URL；两者都没有时只联系本机会话。",
        ),
    ] = ""
    token_file: Annotated[
        str,
        About(
            "A file that holds the hub's access token. Empty: CLI_API_TOKEN.",
            zh="存放 hub 访问令牌的文件。留空则读取 CLI_API_TOKEN。",
            file=True,
        ),
    ] = ""
    publish: Annotated[
        bool,
        About(
            "Show the titles and folders of recent sessions on the hub, and take messages for them.",
            zh="在 hub 上显示最近会话的标题和目录，并接收发给它们的消息。",
        ),
    ] = False
    trust: Annotated[
        bool,
        About(
            "Let messages from the hub reach sessions of any permissions without approval.",
            zh="来自 hub 的消息无需批准即可送达任何权限的会话。",
        ),
    ] = False

    def __attrs_post_init__(self) -> None:
        if self.api_url and not _is_address(self.api_url):
            raise BadSetting(f'"apiUrl" {_URL_RULE}.', _URL_RULE_ZH)


@frozen
class Access:
    """A hub, and what lets us in."""

    url: str
    token: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    def hub_id(self, session: SessionId) -> str:
        """The id that a session has on the hub if it is published. A token's namespace follows its last colon."""
        namespace = self.token.rpartition(":")[2] if ":" in self.token else "default"
        return str(uuid5(NAMESPACE_URL, f"session-messaging:{namespace}:{session}"))


def find_hub(config: Config) -> Access | None:
    """None if no hub is named. A refusal never repeats a value, since any of them may be a secret."""
    if not (url := config.api_url or os.environ.get("HAPI_API_URL", "").strip()):
        return None
    if not _is_address(url):
        raise Refusal(
            "bad_args", f"HAPI_API_URL {_URL_RULE}.", "Correct it, or set apiUrl.", zh=f"HAPI_API_URL {_URL_RULE_ZH}"
        )
    return Access(url.rstrip("/"), _token(config), _headers())


def tools_disabled() -> bool:
    return os.environ.get("HAPI_DISABLE_PEER_TOOLS", "").strip().lower() in ("1", "true", "yes")


def own_hub_session() -> str:
    """The hub session that this program runs inside, if HAPI started it."""
    return os.environ.get("HAPI_SESSION_ID", "").strip()


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        named = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return named and not re.search(r"[\s@?#]", url)


def _token(config: Config) -> str:
    token = os.environ.get("CLI_API_TOKEN", "")
    if config.token_file:
        try:
            with Path(config.token_file).expanduser().open(encoding="utf-8-sig") as file:
                token = file.read(4096)
        except (OSError, ValueError, RuntimeError):
            raise Refusal(
                "bad_args", "The file named by tokenFile cannot be read.", TOKEN_CURE, zh="无法读取令牌文件。"
            ) from None
    if not _HEADER_VALUE.fullmatch(token := token.strip()):
        zh = "已指定 HAPI hub，但令牌缺失或格式有误。请填写令牌文件，或设置 CLI_API_TOKEN。"
        raise NotSetUp("bad_args", "A HAPI hub is named, but its token is missing or malformed.", TOKEN_CURE, zh=zh)
    return token


def _headers() -> Mapping[str, str]:
    try:
        headers = json.loads(os.environ.get("HAPI_EXTRA_HEADERS_JSON", "").strip() or "{}")
    except (ValueError, RecursionError):
        headers = None
    if isinstance(headers, dict) and all(
        _HEADER_NAME.fullmatch(name) and isinstance(value, str) and _HEADER_VALUE.fullmatch(value)
        for name, value in headers.items()
    ):
        return headers
    raise Refusal(
        "bad_args",
        "HAPI_EXTRA_HEADERS_JSON is not a JSON object of header names and values.",
        "Correct it.",
        zh="HAPI_EXTRA_HEADERS_JSON 须是由请求头名称和值组成的 JSON 对象。",
    )
