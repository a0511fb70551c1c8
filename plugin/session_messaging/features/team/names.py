"""What an alias or a group's name may be."""

import re
import unicodedata

from session_messaging.api import Refusal, quote

MAX_NAME = 40
_JOINERS = "-_.·"
_LIKE_AN_ID = re.compile(r"session-.*|[0-9a-f-]{8,}", re.IGNORECASE)


def alias_of(text: str) -> str:
    """An alias as it is kept. One that begins like an id could take the mail of a session yet to be opened."""
    if _LIKE_AN_ID.fullmatch(alias := _name(text, "@", "bad_alias")):
        raise Refusal("bad_alias", f"{quote(alias)} looks like a session id.", "Choose a word.")
    return alias


def group_of(text: str) -> str:
    return _name(text, "#", "bad_group")


def _name(text: str, sign: str, code: str) -> str:
    """One word in any script, without its sign. Chinese input methods type the signs full-width."""
    name = unicodedata.normalize("NFKC", text).strip().removeprefix(sign)
    wordlike = all(unicodedata.category(each)[0] in "LMN" or each in _JOINERS for each in name)
    if not (name[:1].isalnum() and wordlike and len(name) <= MAX_NAME):
        raise Refusal(
            code,
            f"{quote(text[:60])} cannot be a name.",
            f'Use up to {MAX_NAME} letters or digits of any script, with "-", "_" or "." in place of spaces.',
        )
    return name
