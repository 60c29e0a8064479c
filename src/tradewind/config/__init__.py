"""One table of options, the parser, and the files of a first start."""

from tradewind.config.parser import AirflowConfigParser, airflow_home, conf

__all__ = ["AirflowConfigParser", "airflow_home", "conf"]
