"""One SQLite database, shared by every process of a home."""

from session_messaging.store.database import FOLDER, Store, Transaction
from session_messaging.store.migrations import migrate
from session_messaging.store.peers import Peers

__all__ = ["FOLDER", "Peers", "Store", "Transaction", "migrate"]
