"""The web server of `offerscope serve`: waitress, and the processes that answer for it."""
