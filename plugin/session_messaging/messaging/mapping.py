"""How the rows of `sessions` and `messages` become values, and back."""

import json
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Generic, TypeVar

import attrs

from session_messaging.store import Store, Transaction
from session_messaging.store.database import Parameters
from session_messaging.values import SESSION_PARTS, Message, Session

T = TypeVar("T", bound=Session | Message)


class Table(Generic[T]):
    """Maps a class to the columns that are named after its fields."""

    def __init__(
        self, name: str, value: type[T], documents: Mapping[str, Callable[[], Any]], parts: Mapping[str, type]
    ) -> None:
        """`documents` are the columns that hold JSON, each with what makes the value of a NULL.

        `parts` are the last fields of the class. Each is a value whose own fields are columns.
        """
        self._name = name
        self._value: Callable[..., T] = value
        fields = [field for field in attrs.fields(value) if field.name not in parts]
        self._own = len(fields)
        paths = [field.name for field in fields]
        self._parts: list[tuple[type, slice]] = []
        for part_name, part in parts.items():
            start = len(fields)
            fields += attrs.fields(part)
            paths += [f"{part_name}.{field.name}" for field in fields[start:]]
            self._parts.append((part, slice(start, len(fields))))
        self._read_fields = attrgetter(*paths)
        self._columns = [field.name for field in fields]
        self._select = f"SELECT {', '.join(self._columns)} FROM {name} "
        self._documents = [(self._columns.index(column), empty) for column, empty in documents.items()]
        self._flags = [index for index, field in enumerate(fields) if field.type is bool]

    def select(self, store: Store, clause: str, parameters: Parameters = ()) -> list[T]:
        """The values that follow `SELECT ... FROM table` with `clause`."""
        found: list[T] = []
        for columns in store.all(self._select + clause, parameters):
            row = list(columns)
            for index, empty in self._documents:
                row[index] = empty() if row[index] is None else json.loads(row[index])
            for index in self._flags:
                row[index] = bool(row[index])
            parts = [part(*row[span]) for part, span in self._parts]
            found.append(self._value(*row[: self._own], *parts))
        return found

    def insert(self, tx: Transaction, value: T, **more: object) -> None:
        row = list(self._read_fields(value))
        for index, empty in self._documents:
            row[index] = None if row[index] == empty() else json.dumps(row[index])
        columns = [*self._columns, *more]
        gaps = ",".join("?" for _ in columns)
        tx.run(f"INSERT INTO {self._name} ({','.join(columns)}) VALUES ({gaps})", (*row, *more.values()))

    def update(self, tx: Transaction, key: str, changes: Mapping[str, object]) -> None:
        assignments = ",".join(f"{column}=?" for column in changes)
        tx.run(f"UPDATE {self._name} SET {assignments} WHERE id = ?", (*changes.values(), key))


SESSIONS = Table("sessions", Session, {"opening": lambda: None, "reading": dict}, SESSION_PARTS)
MESSAGES = Table("messages", Message, {"data": dict}, {})
