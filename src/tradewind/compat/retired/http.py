"""`HttpOperator` under its first name."""

from airflow.providers.http.operators.http import HttpOperator


class SimpleHttpOperator(HttpOperator):
    pass
