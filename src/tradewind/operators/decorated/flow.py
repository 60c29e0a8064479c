"""`@task.branch`, `@task.short_circuit` and `@task.sensor`."""

from tradewind.operators.branch import BranchPythonOperator, ShortCircuitOperator
from tradewind.operators.decorators import CallsFunction, _PythonDecoratedOperator
from tradewind.operators.sensors.python import PythonSensor


class _BranchPythonDecoratedOperator(_PythonDecoratedOperator, BranchPythonOperator):
    custom_operator_name = "@task.branch"


class _ShortCircuitDecoratedOperator(_PythonDecoratedOperator, ShortCircuitOperator):
    custom_operator_name = "@task.short_circuit"


class DecoratedSensorOperator(CallsFunction, PythonSensor):
    custom_operator_name = "@task.sensor"
    template_fields = PythonSensor.template_fields
