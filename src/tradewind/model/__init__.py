"""Plain data that crosses a boundary. Imports nothing else of ours."""
