"""Supervises user code, and masks and writes what it prints. Never imports the store."""
