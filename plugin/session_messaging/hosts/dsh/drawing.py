"""Sections as the browser half gets them: one page of each, with long texts cut and dead links removed."""

from collections import Counter
from collections.abc import Callable, Sequence

from attrs import asdict, evolve

from session_messaging.sidebar import OPEN, Filter, Item, Paging, Section, Selection, View
from session_messaging.values import Json, SessionId, Text, shorten

#: Characters of a text that is folded. The page asks every second, so it gets the rest only once that is unfolded.
MAX_FOLDED = 1000


def drawn(sections: Sequence[Section], view: View, can_open: Callable[[SessionId], bool]) -> list[Json]:
    result = []
    for whole in sections:
        selection = view.of(whole.id)
        section = whole if whole.paging else _paged(whole, selection)
        has_any = section.items or selection.start or (section.paging and section.paging.total)
        if has_any or section.empty:
            items = [_item(item, section, selection, can_open) for item in section.items]
            result.append(asdict(evolve(section, items=())) | {"items": items})
    return result


def count_urgent(sections: Sequence[Section]) -> int:
    """The items of urgent sections, and any other that has a primary button."""
    count = 0
    for section in sections:
        if not section.urgent:
            count += sum(any(action.primary for action in item.actions) for item in section.items)
        elif section.paging and section.paging.total is not None:
            count += section.paging.total
        else:
            count += len(section.items)
    return count


def _paged(section: Section, selection: Selection) -> Section:
    """For a section that has given all its items."""
    states = Counter(item.state for item in section.items if item.state and section.filters)
    filters = tuple(Filter(state.en, state, count) for state, count in states.items())
    matching = [item for item in section.items if selection.matches(item.title, item.note, item.body)]
    if section.filters and selection.filter:
        matching = [item for item in matching if item.state and item.state.en == selection.filter]
    items, following = selection.page(matching)
    return evolve(section, items=tuple(items), paging=Paging(len(section.items), following, filters))


def _item(item: Item, section: Section, selection: Selection, can_open: Callable[[SessionId], bool]) -> Json:
    if not (item.link and can_open(item.link)):
        item = evolve(item, link=None, actions=tuple(action for action in item.actions if action != OPEN))
    # A person may decide on an urgent item at any moment, so it is always whole.
    short = item if section.urgent or (item.key or item.id) in selection.opened else _shortened(item)
    return asdict(short) | {"cut": short != item}


def _shortened(item: Item) -> Item:
    body = item.body
    if isinstance(body, Text):
        body = Text(shorten(body.en, MAX_FOLDED), shorten(body.zh, MAX_FOLDED))
    else:
        body = shorten(body, MAX_FOLDED)
    return evolve(item, body=body, details=tuple((label, shorten(text, MAX_FOLDED)) for label, text in item.details))
