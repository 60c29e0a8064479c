"""Assets and datasets, and the schedules that wait for them."""

MODULES: dict[str, dict[str, str]] = {}
