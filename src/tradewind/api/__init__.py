"""The HTTP server: sign-in, permissions and the REST API."""
