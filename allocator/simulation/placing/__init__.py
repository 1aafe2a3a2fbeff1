"""Where a task fits, and which of those places it takes. Both ways of scheduling use this."""
