"""The standard operators, sensors and triggers."""
