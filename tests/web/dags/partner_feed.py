from airflow.sdk import DAG

with DAG("partner_feed"):
    BUCKET = {"prod": "s3://partners"}["staging"]
