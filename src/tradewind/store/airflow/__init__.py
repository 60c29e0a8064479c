"""Reads the database of an Airflow 2 or 3, and never writes to it."""
