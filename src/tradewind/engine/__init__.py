"""The loop that joins scheduler, store and runner, and the actions that people take."""
