"""Tells installed libraries from user code, and notes which libraries a template could have held ready."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType

import tradewind


@cache
def _library_folders() -> tuple[str, ...]:
    """Editable installs and `PYTHONPATH` are left out: people change those as they change DAG files."""
    ours = os.path.dirname(tradewind.__file__)
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), ours)
    facade = os.path.join(os.path.dirname(ours), "_tradewind_facade")
    return ("<frozen ", *(folder + os.sep for folder in (*folders, facade)))


def is_library(path: str) -> bool:
    return (path + os.sep).startswith(_library_folders())


def _surroundings() -> tuple[object, ...]:
    return dict(os.environ._data), list(sys.path)  # type: ignore[attr-defined]


class ImportWatch:
    """Stands first among the finders, and finds nothing."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._expected = _surroundings()
        self._is_spoilt = False
        """User code has changed what a library would see on import."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and is_library(frame.f_code.co_filename) and frame.f_globals is not globals():
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                # A library's own import comes with that library.
                return
            frame = frame.f_back
        self._is_spoilt = self._is_spoilt or _surroundings() != self._expected
        if not self._is_spoilt:
            self._names.append(name)

    def set_environment(self, variables: dict[str, str]) -> None:
        """For those variables that are ours, and that no library reads on import."""
        os.environ.update(variables)
        self._expected[0].update({os.fsencode(name): os.fsencode(value) for name, value in variables.items()})  # type: ignore[attr-defined]

    @contextmanager
    def watching(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            if self in sys.meta_path:
                sys.meta_path.remove(self)

    def take(self) -> tuple[str, ...]:
        """The libraries that have been imported since the last call."""
        names, self._names = dict.fromkeys(self._names), []
        return tuple(
            name for name in names if is_library(getattr(sys.modules.get(name), "__file__", None) or "")
        )
