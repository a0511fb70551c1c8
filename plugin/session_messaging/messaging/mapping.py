"""How the rows of `sessions` and `messages` become values, and back."""

import json
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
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
        self,
        name: str,
        value: type[T],
        documents: Mapping[str, Callable[[], Any]],
        parts: Mapping[str, type],
        remembered: int = 0,
    ) -> None:
        """`documents` are the columns that hold JSON, each with what makes the value of a NULL.

        `parts` are the last fields of the class. Each is a value whose own fields are columns.
        The values of the last `remembered` rows are kept, as most rows are read again before they change.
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
        self._columns = tuple(field.name for field in fields)
        self._select = f"SELECT {', '.join(self._columns)} FROM {name} "
        self._documents = [(self._columns.index(column), empty) for column, empty in documents.items()]
        self._flags = [index for index, field in enumerate(fields) if field.type is bool]
        self._build = lru_cache(remembered)(self._to_value) if remembered else self._to_value

    def select(self, store: Store, clause: str, parameters: Parameters = ()) -> list[T]:
        """The values that follow `SELECT ... FROM table` with `clause`."""
        return [self._build(columns) for columns in store.all(self._select + clause, parameters)]

    def _to_value(self, columns: tuple[Any, ...]) -> T:
        row = list(columns)
        for index, empty in self._documents:
            row[index] = empty() if row[index] is None else json.loads(row[index])
        for index in self._flags:
            row[index] = bool(row[index])
        if not self._parts:
            return self._value(*row)
        parts = [part(*row[span]) for part, span in self._parts]
        return self._value(*row[: self._own], *parts)

    def differences(self, before: T, after: T) -> dict[str, Any]:
        """The columns in which `after` differs, with its values."""
        rows = zip(self._columns, self._read_fields(before), self._read_fields(after), strict=True)
        return {column: new for column, old, new in rows if new != old}

    def insert(self, tx: Transaction, value: T, **more: object) -> None:
        row = list(self._read_fields(value))
        for index, empty in self._documents:
            row[index] = None if row[index] == empty() else json.dumps(row[index])
        tx.run(_insert_sql(self._name, self._columns, tuple(more)), (*row, *more.values()))

    def update(self, tx: Transaction, key: str, changes: Mapping[str, object]) -> None:
        assignments = ",".join(f"{column}=?" for column in changes)
        tx.run(f"UPDATE {self._name} SET {assignments} WHERE id = ?", (*changes.values(), key))


@cache
def _insert_sql(table: str, columns: tuple[str, ...], more: tuple[str, ...]) -> str:
    names = (*columns, *more)
    return f"INSERT INTO {table} ({','.join(names)}) VALUES ({','.join('?' for _ in names)})"


SESSIONS = Table("sessions", Session, {"opening": lambda: None, "reading": dict}, SESSION_PARTS, remembered=512)
MESSAGES = Table("messages", Message, {"data": dict}, {})
