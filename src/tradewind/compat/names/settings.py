"""Configuration, Variables, connections and secrets."""

MODULES: dict[str, dict[str, str]] = {}
