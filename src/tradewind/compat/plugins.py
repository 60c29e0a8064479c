"""Plugins: user code, loaded only where that may run, and when it is first needed."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from tradewind.config import conf
from tradewind.sdk.calling import determine_kwargs

Function = TypeVar("Function", bound=Callable[..., Any])
TASK_EVENTS = {
    "running": "on_task_instance_running",
    "success": "on_task_instance_success",
    "failed": "on_task_instance_failed",
    "up_for_retry": "on_task_instance_failed",
    "skipped": "on_task_instance_skipped",
}
NOT_LOADED = """
    admin_views appbuilder_menu_items appbuilder_views executors external_views fastapi_apps
    fastapi_root_middlewares flask_blueprints global_operator_extra_links hook_lineage_readers menu_links
    operator_extra_links react_apps
"""
log = logging.getLogger("tradewind.plugins")


class AirflowPlugin:
    name: str | None = None
    operators: Sequence[Any] = ()
    hooks: Sequence[Any] = ()
    sensors: Sequence[Any] = ()
    macros: Sequence[Any] = ()
    listeners: Sequence[Any] = ()
    timetables: Sequence[Any] = ()
    """These need no registering: they run where the DAG file does."""

    @classmethod
    def on_load(cls, *args: Any, **kwargs: Any) -> None:
        pass


def hookimpl(function: Function | None = None, **ordering: bool) -> Any:
    """Marks a listener's function."""
    if function is None:
        return hookimpl
    function.is_listener = True  # type: ignore[attr-defined]
    return function


class Plugins(NamedTuple):
    classes: list[type[AirflowPlugin]]
    errors: dict[str, str]
    """By file."""


_found = Plugins([], {})
_is_started = False


def _files(folder: Path) -> Iterator[Path]:
    """The other files there are libraries, which a task pays for only if it imports them."""
    if folder.is_dir():
        for path in import_module("tradewind.engine.discovery").python_files(str(folder)):
            if b"AirflowPlugin" in Path(path).read_bytes():
                yield Path(path)


def _import(path: Path, folder: Path) -> ModuleType:
    """Under its own name if that leads to it, so that a DAG that imports it too gets the same classes."""
    name = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec and spec.origin == str(path):
        return import_module(name)
    name = f"plugin_{name.replace('.', '_')}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


def loaded() -> Plugins:
    """While a plugin is being imported, those before it."""
    if not _is_started:
        _load()
    return _found


def _load() -> None:
    global _is_started
    _is_started, folder = True, conf.getpath("core", "plugins_folder")
    for path in _files(folder):
        try:
            for value in list(vars(_import(path, folder)).values()):
                is_plugin = isinstance(value, type) and issubclass(value, AirflowPlugin) and value.name
                if is_plugin and all(value.name != each.name for each in _found.classes):
                    value.on_load()
                    _found.classes.append(value)
        except Exception as error:
            _found.errors[str(path)] = f"{type(error).__name__}: {error}"
            log.warning("The plugin file %s cannot be loaded: %s", path, _found.errors[str(path)])


def _named(plugin: type[AirflowPlugin], kind: str) -> dict[str, Any]:
    return {each.__name__: each for each in getattr(plugin, kind)}


def module(kind: str, name: str) -> ModuleType | None:
    for plugin in loaded().classes:
        if plugin.name == name:
            made = ModuleType(f"airflow.{kind}.{name}")
            vars(made).update(_named(plugin, kind))
            return made
    return None


def attribute(kind: str, name: str) -> Any:
    """What `airflow.KIND.NAME` is: a plugin's module or, as in Airflow 1.10, one of its members."""
    members = (_named(plugin, kind).get(name) for plugin in loaded().classes)
    return module(kind, name) or next(filter(None, members), None)


def _listeners(plugin: type[AirflowPlugin]) -> Iterator[tuple[str, Callable[..., Any]]]:
    for listener in plugin.listeners:
        for name in dir(listener):
            if getattr(function := getattr(listener, name), "is_listener", False) is True:
                yield name, function


def not_loaded(plugin: type[AirflowPlugin]) -> list[str]:
    """What it declares and Tradewind does not run."""
    parts = [name for name in NOT_LOADED.split() if getattr(plugin, name, None)]
    return parts + [name for name, _ in _listeners(plugin) if name not in TASK_EVENTS.values()]


def tell_listeners(ti: Any, previous_state: str | None, error: BaseException | None = None) -> None:
    """Of the state that the task instance has now. A listener's failure is not the task's."""
    offered = {"previous_state": previous_state, "task_instance": ti, "error": error, "session": None}
    for plugin in loaded().classes:
        for name, function in _listeners(plugin):
            if name == TASK_EVENTS.get(ti.state):
                try:
                    function(**determine_kwargs(function, (), offered))
                except Exception:
                    log.exception("The listener %s of the plugin %s failed.", name, plugin.name)
