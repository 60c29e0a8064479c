"""Operators that providers have dropped, as thin subclasses of their successors."""
