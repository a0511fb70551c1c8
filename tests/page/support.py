"""The Teamwork page's hooks on the embedded host, without a browser."""

from session_messaging import Messaging, Selection, View


def page(rig, part, session=None, **selections):
    """The sections of one part, by id. Each keyword is a section's `Selection`."""
    runtime = rig.app.runtime

    def look():
        view = View(session and runtime.require(Messaging).session(session), selections)
        return {section.id: section for section in runtime.hooks.page_sections(part, view)}

    return rig.look(look)


def every_item(rig, part, section, session=None, **chosen):
    """Those of all the pages of a section."""
    items, start = [], 0
    while True:
        found = page(rig, part, session, **{section: Selection(start=start, **chosen)})[section]
        items += found.items
        if not (start := found.paging.next):
            return items


def press(rig, section, item, action):
    runtime = rig.app.runtime
    rig.run(lambda: runtime.store.transact(runtime.hooks.page_action, section, item, action))


def counts(section):
    return {each.id: each.count for each in section.paging.filters if each.count}
