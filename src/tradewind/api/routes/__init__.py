"""The REST operations, by resource."""
