"""The operators behind `@task.NAME`, each imported when it is first used."""
