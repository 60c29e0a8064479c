"""BigQuery operators from before jobs and tables were given as the API's own resources."""

import re
from typing import Any

from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook
from airflow.providers.google.cloud.operators.bigquery import (
    BigQueryCreateTableOperator,
    BigQueryInsertJobOperator,
)

from tradewind.compat.support.helpers import prune_dict


def _table(name: str, default_project: str | None) -> dict[str, str | None]:
    """From `project.dataset.table`, `project:dataset.table` or `dataset.table`."""
    if not (parts := re.fullmatch(r"(?:(.+)[.:])?([^.:]+)\.([^.:]+)", name)):
        raise ValueError(f"A table is named [project.]dataset.table, not {name!r}.")
    return {"projectId": parts[1] or default_project, "datasetId": parts[2], "tableId": parts[3]}


class BigQueryExecuteQueryOperator(BigQueryInsertJobOperator):
    project_id: str | None
    template_fields = (
        "sql",
        "destination_dataset_table",
        "labels",
        "query_params",
        *BigQueryInsertJobOperator.template_fields,
    )

    def __init__(
        self,
        *,
        sql: str | list[str],
        destination_dataset_table: str | None = None,
        write_disposition: str = "WRITE_EMPTY",
        create_disposition: str = "CREATE_IF_NEEDED",
        allow_large_results: bool = False,
        flatten_results: bool | None = None,
        use_legacy_sql: bool = True,
        maximum_bytes_billed: float | None = None,
        schema_update_options: list[str] | None = None,
        query_params: list[Any] | None = None,
        labels: dict[str, str] | None = None,
        priority: str = "INTERACTIVE",
        time_partitioning: dict[str, Any] | None = None,
        cluster_fields: list[str] | None = None,
        encryption_configuration: dict[str, Any] | None = None,
        bigquery_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        # It never deferred, and a list of statements could not go on after a deferral.
        super().__init__(
            configuration={}, deferrable=False, **kwargs | prune_dict({"gcp_conn_id": bigquery_conn_id})
        )
        self.sql, self.destination_dataset_table = sql, destination_dataset_table
        self.labels, self.query_params = labels, query_params
        self._query = {
            "useLegacySql": use_legacy_sql,
            "priority": priority,
            "maximumBytesBilled": maximum_bytes_billed,
        }
        self._destination = {
            "writeDisposition": write_disposition,
            "createDisposition": create_disposition,
            "allowLargeResults": allow_large_results,
            "flattenResults": flatten_results,
            "schemaUpdateOptions": list(schema_update_options or ()) or None,
            "timePartitioning": time_partitioning,
            "clustering": {"fields": cluster_fields} if cluster_fields else None,
            "destinationEncryptionConfiguration": encryption_configuration,
        }

    def job_for(self, sql: str) -> Any:
        query = {"query": sql, "queryParameters": self.query_params, **self._query}
        if self.destination_dataset_table:
            query |= {
                "destinationTable": _table(self.destination_dataset_table, self.project_id),
                **self._destination,
            }
        return prune_dict({"query": query, "labels": self.labels})

    def execute(self, context: Any) -> Any:
        if self.destination_dataset_table and not self.project_id:
            self.project_id = BigQueryHook(
                gcp_conn_id=self.gcp_conn_id, impersonation_chain=self.impersonation_chain
            ).project_id
        job_ids = []
        for sql in [self.sql] if isinstance(self.sql, str) else self.sql:
            self.configuration, self.job_id = self.job_for(sql), None
            job_ids.append(super().execute(context))
        return job_ids[0] if isinstance(self.sql, str) else job_ids


class BigQueryCreateEmptyTableOperator(BigQueryCreateTableOperator):
    def __init__(
        self,
        *,
        table_resource: dict[str, Any] | None = None,
        schema_fields: list[Any] | None = None,
        time_partitioning: dict[str, Any] | None = None,
        cluster_fields: list[str] | None = None,
        labels: dict[str, str] | None = None,
        view: dict[str, Any] | None = None,
        materialized_view: dict[str, Any] | None = None,
        encryption_configuration: dict[str, Any] | None = None,
        exists_ok: bool = False,
        bigquery_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        parts = {
            "schema": schema_fields and {"fields": schema_fields},
            "timePartitioning": time_partitioning,
            "clustering": cluster_fields and {"fields": cluster_fields},
            "labels": labels,
            "view": view,
            "materializedView": materialized_view,
            "encryptionConfiguration": encryption_configuration,
        }
        renamed = prune_dict({"gcp_conn_id": bigquery_conn_id, "if_exists": "ignore" if exists_ok else None})
        super().__init__(table_resource=table_resource or prune_dict(parts), **kwargs | renamed)


class BigQueryCreateExternalTableOperator(BigQueryCreateTableOperator):
    """Only in the form that takes a `table_resource`, which names the table."""

    def __init__(self, *, table_resource: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(
            dataset_id=None, table_id=None, table_resource=table_resource, if_exists="ignore", **kwargs
        )
