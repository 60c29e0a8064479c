"""`@task`, and the decorators that are its attributes."""

from collections.abc import Callable, Collection
from typing import Any, ParamSpec, TypeVar, overload

from tradewind.operators.python import PythonOperator
from tradewind.sdk.decorators.base import DecoratedOperator, Task, task_decorator_factory

P = ParamSpec("P")
R = TypeVar("R")


class _PythonDecoratedOperator(DecoratedOperator, PythonOperator):
    custom_operator_name = "@task"
    template_fields: Collection[str] = PythonOperator.template_fields
    template_fields_renderers = PythonOperator.template_fields_renderers

    def __init__(
        self, *, python_callable: Any, op_args: Any = None, op_kwargs: Any = None, **kwargs: Any
    ) -> None:
        call = {"python_callable": python_callable, "op_args": op_args, "op_kwargs": op_kwargs}
        super().__init__(kwargs_to_upstream=call, **call, **kwargs)


class TaskDecoratorCollection:
    @overload
    def __call__(self, python_callable: Callable[P, R], **kwargs: Any) -> Task[P, R]: ...
    @overload
    def __call__(self, **kwargs: Any) -> Callable[[Callable[P, R]], Task[P, R]]: ...
    def __call__(self, python_callable: Any = None, **kwargs: Any) -> Any:
        return task_decorator_factory(
            python_callable, decorated_operator_class=_PythonDecoratedOperator, **kwargs
        )

    python = __call__


task = TaskDecoratorCollection()
