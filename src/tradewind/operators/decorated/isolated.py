"""`@task.virtualenv`, `@task.external_python` and their branching forms."""

from tradewind.operators import isolated
from tradewind.operators.decorators import CallsFunction


class _PythonVirtualenvDecoratedOperator(CallsFunction, isolated.PythonVirtualenvOperator):
    custom_operator_name = "@task.virtualenv"
    template_fields = isolated.PythonVirtualenvOperator.template_fields


class _BranchPythonVirtualenvDecoratedOperator(CallsFunction, isolated.BranchPythonVirtualenvOperator):
    custom_operator_name = "@task.branch_virtualenv"
    template_fields = isolated.PythonVirtualenvOperator.template_fields


class _PythonExternalDecoratedOperator(CallsFunction, isolated.ExternalPythonOperator):
    custom_operator_name = "@task.external_python"
    template_fields = isolated.ExternalPythonOperator.template_fields


class _BranchExternalPythonDecoratedOperator(CallsFunction, isolated.BranchExternalPythonOperator):
    custom_operator_name = "@task.branch_external_python"
    template_fields = isolated.ExternalPythonOperator.template_fields
