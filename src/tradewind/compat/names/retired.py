"""Names that providers have dropped. Each is served only if the installed release lacks it."""

from tradewind.compat.names.paths import into_providers

_SQL = ".compat.retired.sql"
_AWS = "amazon.aws"

_DROPPED = {
    "jdbc.operators.jdbc": {_SQL: "JdbcOperator"},
    "microsoft.mssql.operators.mssql": {_SQL: "MsSqlOperator"},
    "mysql.operators.mysql": {_SQL: "MySqlOperator"},
    "oracle.operators.oracle": {_SQL: "OracleOperator"},
    "postgres.operators.postgres": {_SQL: "PostgresOperator"},
    "snowflake.operators.snowflake": {_SQL: "SnowflakeOperator"},
    "sqlite.operators.sqlite": {_SQL: "SqliteOperator"},
    "trino.operators.trino": {_SQL: "TrinoOperator"},
    "vertica.operators.vertica": {_SQL: "VerticaOperator"},
    "http.operators.http": {".compat.retired.http": "SimpleHttpOperator"},
    "google.cloud.operators.bigquery": {
        ".compat.retired.bigquery": """
            BigQueryCreateEmptyTableOperator BigQueryCreateExternalTableOperator BigQueryExecuteQueryOperator
        """
    },
    "cncf.kubernetes.operators.kubernetes_pod": {"cncf.kubernetes.operators.pod": "KubernetesPodOperator"},
    "cncf.kubernetes.backcompat.pod": {".compat.retired.kubernetes": "Port"},
    "cncf.kubernetes.backcompat.volume": {".compat.retired.kubernetes": "Volume"},
    "cncf.kubernetes.backcompat.volume_mount": {".compat.retired.kubernetes": "VolumeMount"},
    f"{_AWS}.operators.redshift_sql": {_SQL: "RedshiftSQLOperator"},
    f"{_AWS}.operators.athena": {f"{_AWS}.operators.athena": "AWSAthenaOperator=AthenaOperator"},
    f"{_AWS}.operators.ecs": {
        f"{_AWS}.operators.ecs": "ECSOperator=EcsRunTaskOperator EcsOperator=EcsRunTaskOperator"
    },
    f"{_AWS}.operators.emr_add_steps": {f"{_AWS}.operators.emr": "EmrAddStepsOperator"},
    f"{_AWS}.operators.emr_create_job_flow": {f"{_AWS}.operators.emr": "EmrCreateJobFlowOperator"},
    f"{_AWS}.operators.emr_terminate_job_flow": {f"{_AWS}.operators.emr": "EmrTerminateJobFlowOperator"},
    f"{_AWS}.operators.glue": {f"{_AWS}.operators.glue": "AwsGlueJobOperator=GlueJobOperator"},
    f"{_AWS}.operators.s3_bucket": {f"{_AWS}.operators.s3": "S3CreateBucketOperator S3DeleteBucketOperator"},
    f"{_AWS}.operators.s3_copy_object": {f"{_AWS}.operators.s3": "S3CopyObjectOperator"},
    f"{_AWS}.operators.s3_delete_objects": {f"{_AWS}.operators.s3": "S3DeleteObjectsOperator"},
    f"{_AWS}.operators.s3_file_transform": {f"{_AWS}.operators.s3": "S3FileTransformOperator"},
    f"{_AWS}.operators.s3_list": {f"{_AWS}.operators.s3": "S3ListOperator"},
    f"{_AWS}.sensors.emr_job_flow": {f"{_AWS}.sensors.emr": "EmrJobFlowSensor"},
    f"{_AWS}.sensors.emr_step": {f"{_AWS}.sensors.emr": "EmrStepSensor"},
    f"{_AWS}.sensors.s3_key": {f"{_AWS}.sensors.s3": "S3KeySensor"},
}
_KUBERNETES = {
    f"{package}.{module}": {f"airflow.providers.cncf.kubernetes.backcompat.{module}": "*"}
    for package in ("airflow.kubernetes", "airflow.contrib.kubernetes")
    for module in ("pod", "volume", "volume_mount")
}
MODULES = into_providers("airflow.providers", _DROPPED) | _KUBERNETES
