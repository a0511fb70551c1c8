"""Each owner of tables has its own list of steps, and the store remembers how many it has taken."""

from collections.abc import Sequence

from session_messaging.errors import StoreError
from session_messaging.store.database import Store


async def migrate(store: Store, owner: str, steps: Sequence[Sequence[str]]) -> None:
    """Take the steps that `owner` has not taken yet, all or none. A step is a list of statements.

    A released step never changes: add another.
    """

    def upgrade() -> None:
        store.run("CREATE TABLE IF NOT EXISTS versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL)")
        version = store.one("SELECT version FROM versions WHERE owner = ?", (owner,)) or 0
        if version > len(steps):
            raise StoreError(
                "store_newer",
                f"The message store {store.path} was written by a newer release ({owner} format {version};"
                f" this one reads up to {len(steps)}), and was left as it is.",
                "Upgrade session-messaging.",
            )
        if version < len(steps):
            for step in steps[version:]:
                for statement in step:
                    store.run(statement)
            store.run("REPLACE INTO versions VALUES (?, ?)", (owner, len(steps)))

    await store.write(upgrade)
