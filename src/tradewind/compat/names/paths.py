"""Spares the tables of old paths their long prefixes."""

Table = dict[str, dict[str, str]]


def into_providers(package: str, table: Table) -> Table:
    """Modules are inside `package`; sources that start with no dot are inside `airflow.providers`."""
    return {
        f"{package}.{module}": {
            source if source[0] == "." else f"airflow.providers.{source}": names
            for source, names in sources.items()
        }
        for module, sources in table.items()
    }
