"""The small parts of Airflow that DAG code and providers call, and that Tradewind itself has no use for."""
