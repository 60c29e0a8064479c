"""Calendars: when a DAG's runs are due, and which data each covers."""
