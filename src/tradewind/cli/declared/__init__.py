"""Every command. Each module here declares one area's `COMMANDS`, and the `GROUPS` that they are in."""
