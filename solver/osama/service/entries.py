"""The folder of entries that a server offers. Only its owner can name it."""

from typing import Any, Literal, NamedTuple

from osama.arena.entries.folder import Folder, Folders, SomeEntries
from osama.errors import StrategyError
from osama.game.words import printable, quoted

Chosen = Literal["all"] | list[str]


class ServedEntries(NamedTuple):
    folder: str  # an absolute path, since each job runs in a folder of its own
    trust: bool
    memory: float
    shared: str | None
    data: str  # the server's own folder, which is no submission

    def open(self) -> Folder:
        return Folders(self.trust, self.memory, self.shared, [self.data]).open(self.folder)

    def choose(self, chosen: Chosen) -> str | SomeEntries:
        """What stands for these entries in a comparison. Raises StrategyError if the folder lacks one."""
        labels = {printable(each.label): each.label for each in self.open().authors()}
        if chosen == "all":
            return self.folder
        for name in set(chosen) - labels.keys():
            raise StrategyError(f"{quoted(name)} is not an entry on this server; see /v1/entries")
        return SomeEntries(self.folder, frozenset(labels[name] for name in chosen))

    def keywords(self) -> dict[str, Any]:
        return {"trust": self.trust, "memory": self.memory, "shared": self.shared, "leave_out": [self.data]}


def offered(entries: ServedEntries | None) -> ServedEntries:
    if entries is None:
        raise StrategyError("this server has no entries; start it with --entries FOLDER")
    return entries
