"""Stand-ins for an argument that was not given, where None is a value like any other."""

from typing import Any


class ArgNotSet:
    def __repr__(self) -> str:
        return "NOTSET"

    def __deepcopy__(self, memo: object) -> "ArgNotSet":
        return self


class SetDuringExecution(ArgNotSet):
    def __repr__(self) -> str:
        return "DYNAMIC (set during execution)"


NOTSET: Any = ArgNotSet()
SET_DURING_EXECUTION: Any = SetDuringExecution()


def is_arg_set(value: object) -> bool:
    return not isinstance(value, ArgNotSet)
