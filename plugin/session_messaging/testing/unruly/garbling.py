"""Write a call's arguments as models do."""

from session_messaging.testing.model import Call
from session_messaging.testing.reading import Peer
from session_messaging.testing.unruly.habits import Choices, Habit

_TITLE_ENDINGS = (
    ", including everything that belongs to it, with a careful check of the result and a short account at the end",
    "：包括与之相关的全部事项，并且仔细核对结果，最后再写一份简短而完整的说明，以便其他会话和用户随时查阅",
)


def written(call: Call, choices: Choices) -> Call:
    arguments = {name: _argument(name, value, choices.at(name)) for name, value in call.arguments.items()}
    return Call(call.name, **{name: value for name, value in arguments.items() if value is not None})


def _argument(name: str, value: object, choices: Choices) -> object:
    match value:
        case None if choices.shows(Habit.BLANK_OPTIONALS):
            return choices.pick(["", " "])
        case bool():
            return choices.pick([str(value), str(value).lower()]) if choices.shows(Habit.BOOLEANS_AS_TEXT) else value
        case int() | float() if choices.shows(Habit.NUMBERS_AS_TEXT):
            return str(value)
        case Peer():
            return _address(value, choices)
        case [only] if choices.shows(Habit.ONE_FOR_A_LIST):
            return _argument(name, only, choices)
        case list():
            return [_argument(name, item, choices.at(index)) for index, item in enumerate(value)]
        case str() if name == "title" and choices.shows(Habit.LONG_TITLES):
            return value + choices.pick(_TITLE_ENDINGS)
    return value


def _address(peer: Peer, choices: Choices) -> str:
    if not choices.shows(Habit.DECORATED_ADDRESSES):
        return peer.id
    return choices.pick([peer.shown, f'"{peer.title}" ({peer.id})', f"{peer.title} ({peer.id})", f"`{peer.id}`"])
