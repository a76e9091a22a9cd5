"""Watching all the files that a scene is made of: its own, its helper modules and the data files that it reads."""

from pathlib import Path

from sandbox.play.loading.loader import Program
from sandbox.play.watch import Watch, read_or_none


class ProgramWatch:
    """Polls the files that some programs have read, and those that they go on to read."""

    def __init__(self) -> None:
        self._programs: list[Program] = []
        self._watches: dict[Path, Watch] = {}

    @property
    def sources(self) -> dict[Path, bytes | None]:
        """The contents of each source file at the last `poll`, or None for a file that is missing."""
        return {file: watch.accepted for file, watch in self._watches.items()}

    def follow(self, *programs: Program | None) -> None:
        """Watch these programs in place of the earlier ones."""
        self._programs = [program for program in programs if program]
        needed = {file for program in self._programs for file in program.sources}
        self._watches = {file: watch for file, watch in self._watches.items() if file in needed}

    def poll(self) -> bool:
        """Return True if a file has been edited since the last call.

        A source file that is empty or missing may be half saved, so it counts only once it has stopped changing.
        """
        is_edited = False
        for program in self._programs:
            is_edited |= program.files_read.poll()
            for file in program.sources.keys() - self._watches.keys():
                self._watches[file] = Watch(program.sources[file])
        for file, watch in self._watches.items():
            contents = read_or_none(file)
            if watch.is_new(contents) and (contents or watch.settled):
                watch.accepted, is_edited = contents, True
        return is_edited
