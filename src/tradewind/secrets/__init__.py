"""Encryption at rest, and keeping secrets out of what people read."""
