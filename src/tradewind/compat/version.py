"""The Airflow release whose interface Tradewind reports. Providers choose their code paths by it."""

version = "3.4.1"
sdk_version = "1.4.1"
