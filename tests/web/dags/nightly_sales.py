"""
Loads each region's orders, and publishes the **sales mart**.

<script>document.title = "injected"</script> [a trap](javascript:alert(1))
"""

from datetime import UTC, datetime, timedelta

from airflow.sdk import Asset, Variable, dag, task, task_group

MART = Asset(uri="s3://warehouse/sales", name="sales_mart")


@dag(
    schedule="0 2 * * *",
    start_date=datetime.now(UTC) - timedelta(days=30),
    tags=["finance"],
    doc_md=__doc__,
    default_args={"owner": "analytics"},
)
def nightly_sales():
    @task
    def list_regions():
        return ["amer", "emea", "apac"]

    @task(map_index_template="{{ task.op_kwargs['region'] }}")
    def load_orders(region, dag_run=None):
        rates = {"amer": 1.0, "emea": 1.08}
        if dag_run.run_type == "backfill" or Variable.get("apac_rate", None):
            rates["apac"] = 0.65
        print(f"Converting the orders of {region}")
        return 1000 * rates[region]

    @task_group
    def checks(totals):
        @task
        def no_gaps(totals):
            assert len(totals) == 3

        @task
        def reconcile(totals):
            return {"sum": sum(totals), "api_token": "xcom-secret-value"}

        return [no_gaps(totals), reconcile(totals)]

    @task(outlets=[MART])
    def publish():
        pass

    checks(load_orders.expand(region=list_regions())) >> publish()


@dag(schedule=[MART], tags=["finance"])
def revenue_dashboard():
    @task
    def refresh():
        pass

    refresh()


nightly_sales()
revenue_dashboard()
