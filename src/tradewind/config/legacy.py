"""The module-level names of `airflow.configuration`, which older DAG files use in place of `conf`."""

import os

from tradewind.config.parser import airflow_home, conf

get, getboolean, getfloat, getint = conf.get, conf.getboolean, conf.getfloat, conf.getint
getsection, has_option = conf.getsection, conf.has_option


def get_airflow_home() -> str:
    return str(airflow_home())


def get_airflow_config(airflow_home: str) -> str:
    return os.environ.get("AIRFLOW_CONFIG") or os.path.join(airflow_home, "airflow.cfg")


AIRFLOW_HOME = get_airflow_home()
AIRFLOW_CONFIG = get_airflow_config(AIRFLOW_HOME)
