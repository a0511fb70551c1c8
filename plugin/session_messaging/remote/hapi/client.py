"""The hub's HTTP routes: bounded, signed in, and never led to another address."""

import asyncio
import json
import logging
from collections.abc import Sequence
from typing import Any, NoReturn
from urllib.parse import quote

import aiohttp

from session_messaging.api import Json, Problem, Refusal
from session_messaging.remote.hapi.config import TOKEN_CURE, Access
from session_messaging.remote.hapi.wire import Peer, Post, dig, items, peer_of, post_of, text, whole, word

#: Above the largest message that can be configured, however JSON escapes it.
MAX_ANSWER_BYTES = 16 << 20
TIMEOUT_SECONDS = 15.0
#: The most rows of a conversation that the hub gives at once.
MAX_ROWS = 200
_RESUME_SECONDS = 60.0
_AT_ONCE = 8
_MAX_IDS = 1000
#: The second is what the hub says of another namespace's session.
_MISSING = (404, 403)

log = logging.getLogger(__name__)


class HubError(Refusal):
    """The hub did not serve a request. Nothing is settled by it, and a later try may work."""


class Unreadable(HubError):
    """The hub's answer is too large or too deeply nested."""


class Hub:
    """Errors never hold the hub's words or the HTTP library's, which may repeat a header."""

    def __init__(self, access: Access) -> None:
        self.access = access
        redirects = aiohttp.TraceConfig()
        redirects.on_request_redirect.append(self._refuse_redirect)  # The one switch that covers WebSockets too.
        self.http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers=access.headers,
            cookie_jar=aiohttp.DummyCookieJar(),
            trace_configs=[redirects],
        )
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._signing_in = asyncio.Lock()
        self._jwt = ""
        #: The latest failure in the background, until the hub next answers.
        self.failure: Problem | None = None

    def unavailable(self, cause: str) -> HubError:
        return HubError(
            "unavailable",
            f"The HAPI hub at {self.access.url} {cause}.",
            "Check its address and that it runs.",
            zh=f"无法使用 {self.access.url} 的 HAPI hub。请检查它的地址，以及它是否在运行。",
        )

    def report(self, error: Problem) -> None:
        """Log a failure in the background, once for each outage."""
        if not self.failure:
            log.warning("%s", error)
        self.failure = error

    async def sessions(self, limit: int | None = None) -> list[Peer]:
        """Most recently updated first."""
        path = "/api/sessions?order=updatedAt"
        found = await self._expect("GET", f"{path}&limit={limit}" if limit else path)
        return list(filter(None, map(peer_of, items(found, "sessions"))))

    async def session(self, key: str) -> Peer | None:
        return peer_of(dig(await self._expect("GET", f"/api/sessions/{key}", missing=True), "session"))

    async def latest(self, key: str, limit: int) -> list[Post]:
        return _posts(await self._expect("GET", f"/api/sessions/{key}/messages?limit={limit}"))

    async def after(self, key: str, seq: int, limit: int) -> list[Post]:
        path = f"/cli/sessions/{key}/messages?afterSeq={seq}&limit={limit}"
        return [post for post in _posts(await self._expect("GET", path, missing=True)) if post.seq > seq]

    async def taken(self, key: str, local_ids: Sequence[str]) -> dict[str, float]:
        """For each of these messages that the hub has, when it left the session's queue, or 0 if it has not."""
        known: dict[str, float] = {}
        for start in range(0, len(local_ids), _MAX_IDS):
            asked = {"localIds": local_ids[start : start + _MAX_IDS]}
            found = await self._expect("POST", f"/api/sessions/{key}/messages/queued-state", asked)
            if not isinstance(dig(found, "queuedLocalIds"), list):  # Silence would read as "send them all again".
                raise self.unavailable("gave no receipts")
            waiting = items(found, "queuedLocalIds") + items(found, "indeterminateLocalIds")
            known |= {text(each): 0 for each in waiting}
            for each in items(found, "invokedLocalMessages"):
                known[text(each, "localId")] = whole(each, "invokedAt") / 1000
        return known

    async def send(self, key: str, message: Json) -> bool:
        """False if the hub will never take this message."""
        status, _ = await self._request("POST", f"/api/sessions/{key}/messages", message)
        if status not in (200, 400, 413):
            raise self.unavailable(f"did not take the message (HTTP {status})")
        return status == 200

    async def cancel(self, key: str, local_id: str) -> None:
        """Take a message out of the session's queue, if it is still there."""
        await self._expect("DELETE", f"/api/sessions/{key}/messages/{quote(local_id, safe='')}", missing=True)

    async def resume(self, key: str) -> tuple[str, str]:
        """The session's id from now on, or else the hub's code for why it stays down."""
        status, found = await self._request("POST", f"/api/sessions/{key}/resume", {}, _RESUME_SECONDS)
        if status == 200:
            return word(found, "sessionId") or key, ""
        return "", word(found, "code") or f"HTTP {status}"

    async def register(self, key: str, metadata: Json) -> Peer | None:
        """Create a session, or get the one that an earlier call created."""
        session = {"id": key, "tag": f"session-messaging:{key}", "metadata": metadata, "agentState": None}
        return peer_of(dig(await self._expect("POST", "/cli/sessions", session), "session"))

    async def rename(self, key: str, name: str) -> None:
        await self._expect("PATCH", f"/api/sessions/{key}", {"name": name})

    async def _expect(self, method: str, path: str, body: Json | None = None, *, missing: bool = False) -> Any:
        """With `missing`, the answer is None for a session that is not there."""
        status, found = await self._request(method, path, body)
        if status != 200 and not (missing and status in _MISSING):
            raise self.unavailable(f"answered HTTP {status}")
        return found if status == 200 else None

    async def _request(
        self, method: str, path: str, body: Json | None, seconds: float = TIMEOUT_SECONDS
    ) -> tuple[int, Any]:
        """The routes under /api take a token that expires, which is renewed when the hub rejects it."""
        rejected = ""
        for _ in range(2):
            token = await self._sign_in(rejected) if path.startswith("/api/") else self.access.token
            status, found = await self._exchange(method, path, body, {"Authorization": f"Bearer {token}"}, seconds)
            if status != 401:
                return status, found
            rejected = token
        raise self._rejected()

    async def _sign_in(self, rejected: str) -> str:
        async with self._signing_in:
            if self._jwt in ("", rejected):
                asked = {"accessToken": self.access.token}
                status, found = await self._exchange("POST", "/api/auth", asked, {}, TIMEOUT_SECONDS)
                self._jwt = text(found, "token")
                if not self._jwt:
                    raise self._rejected() if status in (401, 403) else self.unavailable(f"answered HTTP {status}")
            return self._jwt

    async def _exchange(
        self, method: str, path: str, body: Json | None, headers: dict[str, str], seconds: float
    ) -> tuple[int, Any]:
        try:
            async with asyncio.timeout(seconds), self._turns:
                if self.http.closed:
                    raise self.unavailable("is being reconnected")
                async with self.http.request(method, self.access.url + path, json=body, headers=headers) as answer:
                    received = bytearray()
                    async for chunk in answer.content.iter_chunked(1 << 16):
                        received += chunk
                        if len(received) > MAX_ANSWER_BYTES:
                            raise _unreadable()
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise self.unavailable(f"does not answer ({type(error).__name__})") from None
        try:
            found = json.loads(received)
        except RecursionError:
            raise _unreadable() from None
        except ValueError:
            if answer.status not in (401, 413):  # A proxy's error page says nothing about a session.
                raise self.unavailable(f"did not answer as a hub does (HTTP {answer.status})") from None
            found = None
        if answer.status == 200:
            self.failure = None
        return answer.status, found

    async def _refuse_redirect(self, *_: object) -> NoReturn:
        raise self.unavailable("redirects elsewhere, where credentials are not sent")

    def _rejected(self) -> HubError:
        return HubError(
            "auth_failed",
            f"The HAPI hub at {self.access.url} rejects the token.",
            TOKEN_CURE,
            zh="HAPI hub 拒绝了令牌。请检查令牌文件或 CLI_API_TOKEN。",
        )


def _posts(found: Any) -> list[Post]:
    return list(filter(None, map(post_of, items(found, "messages"))))


def _unreadable() -> Unreadable:
    limit = f"over {MAX_ANSWER_BYTES >> 20} MB or too deeply nested"
    return Unreadable("unavailable", f"The HAPI hub's answer is {limit}.", "Ask for less.")
