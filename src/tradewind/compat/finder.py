"""Serves Airflow's modules from the table of names. Nothing is imported until a name is used."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tradewind.compat.names import MODULES, Target, names_of


@cache
def _packages() -> frozenset[str]:
    """Every module of the table, and all above them. `airflow.providers` is a real folder."""
    parents = {name[:end] for name in MODULES for end, letter in enumerate(name) if letter == "."}
    real = {name for name in parents if name.startswith("airflow.providers") and ".standard" not in name}
    return frozenset((parents - real) | MODULES.keys())


def _load(target: Target) -> Any:
    module = import_module(target.module)
    return getattr(module, target.name) if target.name else module


class TableModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        names = names_of(self.__name__)
        if name == "__all__":
            return [each for each in names if not each.startswith("_")]
        if name in names:
            value = self.__dict__[name] = _load(names[name])
            return value
        if (child := f"{self.__name__}.{name}") in _packages() or child == "airflow.providers":
            return import_module(child)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}", name=name, obj=self)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing `airflow.decorators.task_group` must not hide the function of that name.
        is_submodule = isinstance(value, TableModule) and value.__name__ == f"{self.__name__}.{name}"
        if not (is_submodule and name in names_of(self.__name__)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*self.__dict__, *names_of(self.__name__)]


class TableFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _packages() else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return TableModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def adopt(facade: ModuleType, folder: str) -> None:
    """Turn the `airflow` module into the package that holds all the others."""
    assert facade.__spec__
    facade.__path__ = facade.__spec__.submodule_search_locations = [folder]
    facade.__package__ = facade.__name__
    facade.__class__ = TableModule
    if not any(isinstance(finder, TableFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, TableFinder())
