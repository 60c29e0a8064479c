"""TaskFlow: functions that become tasks, groups and DAGs."""
