"""Reports on Mesos masters: the figures that were read from their logs and metrics."""
