"""The standard operators, sensors and triggers."""

PROVIDER_VERSION = "1.23.0"
"""The release of the `standard` provider whose interface they have."""
