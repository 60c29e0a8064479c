"""Weighs each ship in the harbour, side by side, and reports the total."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import dag, task


@dag(schedule="@daily", start_date=datetime(2025, 1, 1), catchup=False, tags=["example"])
def harbour():
    @task
    def list_ships() -> list[str]:
        return ["Amity", "Boreas", "Calypso"]

    @task(retries=2)
    def weigh(ship: str) -> int:
        return 100 * len(ship)

    @task
    def add_up(weights: list[int]) -> int:
        return sum(weights)

    total = add_up(weigh.expand(ship=list_ships()))
    total >> BashOperator(task_id="report", bash_command=f"echo {total} tons for {{{{ run_id }}}}")


harbour()
