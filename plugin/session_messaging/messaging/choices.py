"""What a creator may choose for a session that it opens."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.values import Rights, Session, quote, shorten

RightsName = Literal["read-only", "workspace-write", "full-access"]

_RIGHTS: dict[RightsName, Rights] = {
    "read-only": Rights.READ_ONLY,
    "workspace-write": Rights.WORKSPACE_WRITE,
    "full-access": Rights.FULL_ACCESS,
}
_MODELS_SHOWN = 20


@frozen
class Choices:
    """The arguments of `session_create` that have these names. By default, all is as for the creator."""

    model: str = ""
    rights: RightsName | None = None
    worktree: bool = False


def choose_rights(creator: Session, name: RightsName | None) -> Rights:
    if name is None:
        return Rights(creator.rights)
    if _RIGHTS[name] > creator.rights:
        allowed = " or ".join(each for each, rights in _RIGHTS.items() if rights <= creator.rights)
        cause = f"A new session cannot have {name} rights, which are wider than yours."
        raise Refusal("wider_rights", cause, f"Choose {allowed}, or leave out rights.")
    return _RIGHTS[name]


def choose_model(name: str, models: Sequence[str]) -> str:
    """The one model that `name` means. Case does not matter, and a leading `provider/` may be left out."""
    if not models:
        raise Refusal("unsupported", "No models are set up for new sessions to choose from.", "Leave out model.")
    if name in models:
        return name
    wanted = name.strip().casefold()
    matches = [model for model in models if model.casefold() == wanted]
    matches = matches or [model for model in models if model.casefold().endswith(f"/{wanted}")]
    if len(matches) == 1:
        return matches[0]
    choices = matches or models
    shown = ", ".join(get_close_matches(wanted[:100], choices, _MODELS_SHOWN, cutoff=0))
    if len(choices) > _MODELS_SHOWN:
        shown += f" (the nearest of {len(choices)})"
    problem = "More than one model" if matches else "No model that the user has set up"
    raise Refusal("bad_model", f"{problem} is called {quote(shorten(name, 100))}.", f"Choose from: {shown}.")
