"""All SQL, as named operations that take a connection."""
