"""Who waited, and how long: a run's jobs as a table, a timeline and a distribution of waits."""
