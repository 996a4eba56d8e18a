"""The submissions in a folder on disk, or in a zip that stands for one."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from more_itertools import map_reduce

from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE
from osama.arena.entries.files import MADE_BY_TOOLS, File, Files, paths_in, within_limits
from osama.arena.entries.outputs import is_output
from osama.arena.entries.platforms import Handed, handed_in
from osama.arena.entries.submission import Submission
from osama.arena.entries.zips import Member, files_of, is_zip, members_of
from osama.errors import StrategyError
from osama.game.words import quoted

_SOURCE_SUFFIXES = ".py", ".ipynb", ".zip", ".txt"


class Item(NamedTuple):
    """A file or folder at the top."""

    name: str
    is_folder: bool
    read: Callable[[], Files]  # what a folder holds, or else the file itself
    is_meant: bool = False  # as an entry, beyond doubt


def items_on_disk(folder: Path, secrets: Sequence[Path], is_private: Callable[[Path], bool]) -> Iterator[Item]:
    """All but our own output and the secrets. `is_private` says where a submission's links may not lead."""
    for path in sorted(folder.iterdir()):
        real = Path(os.path.realpath(path))
        if path.name in MADE_BY_TOOLS:
            continue
        if os.path.isdir(path):
            read = partial(_files_in_folder, path, secrets, is_private)
            yield Item(path.name, True, read, is_meant=main_file_in(path) is not None)
        elif (os.path.isfile(path) or path.suffix == ".py") and real not in secrets and not is_output(real):
            yield Item(
                path.name,
                False,
                partial(_one_file, path),
                is_meant=path.suffix == ".py" and not os.access(path, os.R_OK),
            )


def items_in_zip(file: Path) -> Iterator[Item]:
    """A zip that holds a single folder stands for that folder."""
    members = members_of(file)
    while len(by_top := map_reduce(members, _top_of)) == 1 and _only_wraps(_top_of(members[0]), members):
        members = _below_top(members)
    for name, own in sorted(by_top.items()):
        if is_folder := any(each.path != name or each.is_folder for each in own):
            own = _below_top(own)
        is_meant = any(each.path in (ENTRY_FILE, PROGRAM_FILE) or each.climbs for each in own)
        yield Item(name, is_folder, partial(files_of, own), is_meant)


def submissions_of(items: Sequence[Item], folder_name: str) -> list[Submission]:
    """A student's several files make one. A file that is called strategy takes its folder's name."""
    handed = handed_in([item.name for item in items if not is_hidden(item.name)])
    found = []
    for author, own in map_reduce(items, lambda item: handed[item.name][:2] if item.name in handed else item).items():
        if isinstance(author, Item):
            name = author.name if author.is_folder else _without_suffix(author.name)
            name = folder_name if author.name in (ENTRY_FILE, PROGRAM_FILE) else name
            is_loose = not (author.is_folder or is_zip(author.name))
            found.append(Submission(author.name, name, author.read, None, is_loose, author.is_meant))
        else:
            name, number = author
            read = partial(_files_handed_in, [(item, handed[item.name]) for item in own])
            found.append(Submission(f"{name}_{number}", name, read, number, is_meant=True))
    return found


def main_file_in(folder: Path) -> str | None:
    """The name of the file that makes a folder an entry beyond doubt."""
    return next((name for name in (ENTRY_FILE, PROGRAM_FILE) if os.path.isfile(folder / name)), None)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__")) and not name.startswith("../")


def _one_file(path: Path) -> Files:
    path.open("rb").close()  # so that one which cannot be read fails alone, and is not shared
    return {path.name: File.at(path)}


def _files_in_folder(folder: Path, secrets: Sequence[Path], is_private: Callable[[Path], bool]) -> Files:
    """Its author made its links, and we follow them with the user's rights. So they may not lead just anywhere."""
    own, is_entry = folder.resolve(), main_file_in(folder) is not None

    def checked() -> Iterator[tuple[str, File | None]]:
        around = frozenset() if is_entry else frozenset([folder.parent.resolve()])  # shared files may loop back
        for name, path in paths_in(folder, around=around):
            real, is_file = path.resolve(), path.is_file()
            is_ours = real in secrets or (is_file and is_output(real))
            is_for_all_to_read = not is_file or path.stat().st_mode & stat.S_IROTH
            if not real.is_relative_to(own) and (is_ours or not is_for_all_to_read or is_private(real)):
                raise StrategyError(f"{quoted(name)} is a link to something that is private")
            if not (is_file and (real in secrets if is_entry else is_ours)):
                yield name, File.at(path) if is_file else None

    return within_limits(checked())


def _files_handed_in(items: Sequence[tuple[Item, Handed]]) -> Files:
    """Under the names that the student gave them."""
    files: Files = {}
    for item, handed in items:
        if item.is_folder:
            files |= item.read()
        else:
            name = next((name for name in handed.files if name not in files), item.name)
            files[name] = item.read()[item.name]
    return within_limits(files.items())


def _top_of(member: Member) -> str:
    """What has no folder of its own to climb out of stands alone."""
    top = member.path.partition("/")[0]
    return member.path if top in ("", "..") else top


def _below_top(members: Sequence[Member]) -> list[Member]:
    return [each._replace(path=below) for each in members if (below := each.path.partition("/")[2])]


def _only_wraps(top: str, members: Sequence[Member]) -> bool:
    inside = [each.path for each in _below_top(members)]
    return bool(inside) and not handed_in([top]) and not {ENTRY_FILE, PROGRAM_FILE} & set(inside)


def _without_suffix(name: str) -> str:
    """`ann.py.txt` is ann's. Any other file keeps its whole name."""
    path = PurePosixPath(name)
    return path.stem.removesuffix(".py") if path.suffix.lower() in _SOURCE_SUFFIXES else name
