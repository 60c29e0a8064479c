"""Every command. Each module of this package declares one area's `COMMANDS`, and the `GROUPS` that they are in."""
