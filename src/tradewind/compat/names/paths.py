"""Spares the tables of old paths their long prefixes."""

Table = dict[str, dict[str, str]]


def into_providers(package: str, table: Table) -> Table:
    """The modules are inside `package`. The sources are inside `airflow.providers`, unless they start with a dot."""
    return {
        f"{package}.{module}": {
            source if source[0] == "." else f"airflow.providers.{source}": names
            for source, names in sources.items()
        }
        for module, sources in table.items()
    }
