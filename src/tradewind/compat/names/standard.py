"""The `standard` provider, and where Airflow 2 and 1.10 kept its parts."""

_OPERATORS = "airflow.providers.standard.operators"

MODULES: dict[str, dict[str, str]] = {
    f"{_OPERATORS}.bash": {".operators.bash": "BashOperator"},
    f"{_OPERATORS}.empty": {".operators.empty": "EmptyOperator"},
    f"{_OPERATORS}.python": {".operators.python": "PythonOperator", ".sdk.scope": "get_current_context"},
    "airflow.operators.bash": {f"{_OPERATORS}.bash": "*"},
    "airflow.operators.bash_operator": {f"{_OPERATORS}.bash": "*"},
    "airflow.operators.dummy": {".operators.empty": "DummyOperator=EmptyOperator EmptyOperator"},
    "airflow.operators.dummy_operator": {"airflow.operators.dummy": "*"},
    "airflow.operators.empty": {f"{_OPERATORS}.empty": "*"},
    "airflow.operators.python": {f"{_OPERATORS}.python": "*"},
    "airflow.operators.python_operator": {f"{_OPERATORS}.python": "*"},
}
