"""What DAG authors build with."""
