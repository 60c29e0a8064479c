"""The pages: rendered by the server, and kept live by server-sent events."""
