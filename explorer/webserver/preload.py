"""Imported once by the fork server, so that each request process starts with Django loaded."""

import signal

from explorer.importing import without_collecting_garbage

# Ctrl-C reaches the whole process group. These processes end when the web process does.
signal.signal(signal.SIGINT, signal.SIG_IGN)


def load() -> None:
    from django.urls import get_resolver

    import explorer.wsgi  # noqa: F401
    from allocator.engine import relax_garbage_collector
    from allocator.files import read_text
    from allocator.scenario import Scenario
    from explorer.jobs.broker import app

    # What is loaded on first use would otherwise be loaded by each request process for itself.
    Scenario.model_rebuild()
    read_text(b"")
    app.amqp, app.backend, app.connection_for_write().transport
    get_resolver().reverse_dict  # noqa: B018  imports every view, and compiles every route
    relax_garbage_collector()


with without_collecting_garbage():
    load()
