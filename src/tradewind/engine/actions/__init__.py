"""What people do to DAGs, runs and tasks. Each works with or without a running engine."""
