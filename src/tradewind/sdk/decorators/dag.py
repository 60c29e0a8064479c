"""`@dag`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, overload

from tradewind.sdk.calling import keywords_of
from tradewind.sdk.dag import DAG

P = ParamSpec("P")


@overload
def dag(dag_id: Callable[P, Any], /) -> Callable[P, DAG]: ...
@overload
def dag(dag_id: str = "", **dag_arguments: Any) -> Callable[[Callable[P, Any]], Callable[P, DAG]]: ...
def dag(dag_id: Any = "", **dag_arguments: Any) -> Any:
    """Makes a function build a DAG. It takes `DAG`'s arguments, and the function's own become params."""
    if callable(dag_id):
        return dag("", **dag_arguments)(dag_id)

    def decorate(function: Callable[P, Any]) -> Callable[P, DAG]:
        @wraps(function)
        def build(*args: P.args, **kwargs: P.kwargs) -> DAG:
            # Reading a signature is slow, and most DAG functions have no parameters.
            has_parameters = bool(args or kwargs or keywords_of(function)[0])
            given = inspect.signature(function).bind(*args, **kwargs) if has_parameters else None
            with DAG(dag_id or function.__name__, **dag_arguments) as built:
                built.doc_md = built.doc_md or function.__doc__
                if given is None:
                    function(*args, **kwargs)
                    return built
                given.apply_defaults()
                for name, value in given.arguments.items():
                    if given.signature.parameters[name].kind.name not in ("VAR_POSITIONAL", "VAR_KEYWORD"):
                        given.arguments[name] = built.param(name, value)
                function(*given.args, **given.kwargs)
            return built

        return build

    return decorate
