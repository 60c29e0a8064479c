"""Airflow's names, and the way from them to ours."""
