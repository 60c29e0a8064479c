"""Reads options from the environment, `airflow.cfg` and the table, in that order."""

import configparser
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tradewind.config.options import OPTIONS
from tradewind.model.errors import AirflowConfigException

T = TypeVar("T")
_REQUIRED: Any = object()
_BOOLEANS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}


def airflow_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("AIRFLOW_HOME") or "~/airflow")))


def config_path() -> Path:
    return Path(os.environ.get("AIRFLOW_CONFIG") or airflow_home() / "airflow.cfg").expanduser()


def _boolean(text: str) -> bool:
    return _BOOLEANS[text.partition("#")[0].strip().lower()]


class AirflowConfigParser:
    @cached_property
    def _file(self) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(interpolation=None)
        try:
            parser.read(config_path(), encoding="utf-8-sig")
        except (configparser.Error, UnicodeError) as error:
            raise AirflowConfigException(f"Cannot read {config_path()}: {error}") from None
        return parser

    def reload(self) -> None:
        """Forget the file, so that it is read again."""
        self.__dict__.clear()

    @cached_property
    def generated_by(self) -> int | None:
        """The major version of the Airflow that wrote the file, if one did."""
        if not self._file.has_option("core", "max_map_length") or len(self._file.sections()) < 10:
            return None
        return 3 if self._file.has_option("dag_processor", "refresh_interval") else 2

    def _lookup(self, section: str, key: str) -> str | None:
        option = OPTIONS.get((section, key))
        names = ((section, key), *option.moved_from) if option else ((section, key),)
        for name in names:
            if (
                value := os.environ.get(f"AIRFLOW__{name[0]}__{name[1]}".replace(".", "_").upper())
            ) is not None:
                return value
        for name in names:
            value = self._file.get(*name, fallback=None)
            if value is not None and not (option and self.generated_by and value in option.airflow_defaults):
                return value
        if option is None or option.default is None:
            return None
        if "{AIRFLOW_HOME}" in option.default:
            return option.default.replace("{AIRFLOW_HOME}", str(airflow_home()))
        return option.default

    def _convert(self, section: str, key: str, fallback: Any, convert: Callable[[str], T], wanted: str) -> T:
        value = self._lookup(section.lower(), key.lower())
        if value is None:
            if fallback is _REQUIRED:
                raise AirflowConfigException(f"[{section}] {key} is not set, and has no default.")
            return fallback  # type: ignore[no-any-return]
        try:
            return convert(value)
        except (KeyError, ValueError):
            raise AirflowConfigException(f"[{section}] {key} takes {wanted}, not {value!r}.") from None

    def get(self, section: str, key: str, fallback: Any = _REQUIRED) -> str:
        return self._convert(section, key, fallback, str, "text")

    def getboolean(self, section: str, key: str, fallback: Any = _REQUIRED) -> bool:
        return self._convert(section, key, fallback, _boolean, "true or false")

    def getint(self, section: str, key: str, fallback: Any = _REQUIRED) -> int:
        return self._convert(section, key, fallback, int, "a whole number")

    def getfloat(self, section: str, key: str, fallback: Any = _REQUIRED) -> float:
        return self._convert(section, key, fallback, float, "a number")

    def getpath(self, section: str, key: str) -> Path:
        return Path(os.path.abspath(os.path.expanduser(self.get(section, key))))

    def has_option(self, section: str, option: str) -> bool:
        return self._lookup(section.lower(), option.lower()) is not None


conf = AirflowConfigParser()
