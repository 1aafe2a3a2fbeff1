"""Direct scheduling: the scheduler sees the waiting jobs, and places them. See docs/direct.md."""
