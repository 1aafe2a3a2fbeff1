"""Sweeps as sets of ordinary runs, with their routes and pages."""
