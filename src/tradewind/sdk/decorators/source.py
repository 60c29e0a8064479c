"""A function's text, for another interpreter to run."""

import ast
import inspect
from collections.abc import Callable
from typing import Any


def source_of(function: Callable[..., Any]) -> str:
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        raise TypeError(f"Only a function made with `def` can run in another interpreter, not {function!r}.")
    if hasattr(function, "__wrapped__"):
        raise TypeError(
            f"{function.__name__} has a decorator, which cannot follow it to another interpreter."
        )
    return remove_task_decorator(inspect.getsource(function))


def remove_task_decorator(python_source: str, task_decorator_name: str = "") -> str:
    """Removes all the function's decorators, whichever is named: the other interpreter knows none."""
    text = python_source.lstrip("\n")
    # Not `textwrap.dedent`, which would also change the function's strings.
    tree = ast.parse(f"if True:\n{text}" if text[0].isspace() else text)
    definition = next(
        node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    definition.decorator_list = []
    return ast.unparse(definition) + "\n"
