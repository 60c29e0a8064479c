"""The tables of users, roles and sessions."""
