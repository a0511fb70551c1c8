"""The title of a session that an agent opens."""

from session_messaging.errors import Refusal

#: DSH would cut a longer one.
MAX_TITLE_BYTES = 80
_MARK = "…"


def fit_title(text: str) -> str:
    """One printable line, shortened to fit. It may be empty."""
    start = text.strip()[: 100 * MAX_TITLE_BYTES]
    title = " ".join("".join(each for each in start if each.isprintable() or each.isspace()).split())
    encoded = title.encode()
    if len(encoded) <= MAX_TITLE_BYTES:
        return title
    room = MAX_TITLE_BYTES - len(_MARK.encode())
    return encoded[:room].decode(errors="ignore").rstrip() + _MARK


def require_title(text: str) -> str:
    if not (title := fit_title(text)):
        raise Refusal("bad_title", "The title is empty.", "Give a few words that say what the session is for.")
    return title
