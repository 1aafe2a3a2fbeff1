"""Fixtures for all tests. DATABASE_URL and REDIS_URL move them to PostgreSQL and Redis."""

import gc
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from allocator.engine import relax_garbage_collector
from tests import services
from tests.commands import offerscope
from tests.server.replies import mismatch
from tests.servers import Server

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("fresh", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("seeded")
expect.set_options(timeout=60_000)

# Playwright keeps an event loop in the main thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

SMALL_SCENARIO = """\
name: Two teams
duration: 20s
allocator: {agent_order: id}
roles:
  prod: {weight: 2}
  dev: {weight: 1}
agents:
  - {name: node, count: 3, resources: "cpus:4;mem:4096"}
frameworks:
  - {name: web, roles: [prod], tasks: [{count: 20, resources: "cpus:1;mem:1024"}]}
  - {name: batch, roles: [dev], tasks: [{count: 20, resources: "cpus:1;mem:1024"}]}
"""

DESKTOP = {"width": 1280, "height": 900}
STARTS_PROGRAMS = {"server", "new_data", "postgres"}
SLOW_FOLDERS = {"analysis", "compatibility", "direct", "docs", "engine"}


def pytest_addoption(parser):
    parser.addoption(
        "--require-programs",
        action="store_true",
        help="fail, instead of skipping, where a program or the samples in ../shared are missing",
    )
    parser.addoption(
        "--without-samples",
        action="store_true",
        help="skip the tests that read ../shared, even with --require-programs",
    )
    parser.addoption(
        "--database-only",
        action="store_true",
        help="run only the tests that use the database or the broker, and no browser",
    )


def pytest_sessionstart(session):
    relax_garbage_collector()
    if session.config.getoption("--require-programs"):
        services.when_missing = pytest.fail


def pytest_collection_finish():
    Server.check = staticmethod(mismatch)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        users = {"db", "transactional_db", "server"}
        items[:] = [
            item
            for item in items
            if (users & set(item.fixturenames) or item.get_closest_marker("django_db"))
            and "page" not in item.fixturenames
        ]
    # Files are handed out in this order. The quick ones come last, so all processes end together.
    slow = {item.path for item in items if STARTS_PROGRAMS & set(item.fixturenames)}
    slow |= {item.path for item in items if item.path.parent.name in SLOW_FOLDERS}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    """Profiles and benchmarks collect garbage often, and would scan all that other files left."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def shared(pytestconfig):
    folder = Path(__file__).resolve().parents[2] / "shared"
    if pytestconfig.getoption("--without-samples"):
        pytest.skip("the samples in ../shared are not wanted")
    if not (folder / "samples").is_dir():
        services.when_missing("the samples in ../shared are absent")
    return folder


@pytest.fixture
def api(db):
    from rest_framework.test import APIClient

    return APIClient()


@pytest.fixture
def work(db):
    """Call it to perform every queued job in this process."""
    from explorer.jobs.performing import load_performers, perform_next

    load_performers()

    def perform_all():
        while perform_next("tests"):
            pass

    return perform_all


@pytest.fixture
def scenario(db):
    from explorer.scenarios.editing import create

    return create(SMALL_SCENARIO)


@pytest.fixture
def finished_run(scenario, work):
    from explorer.jobs.queue import submit
    from explorer.runs.models import Run

    run = Run.of(scenario.latest)
    submit(run)
    work()
    run.refresh_from_db()
    assert run.status == "done", run.error
    return run


@pytest.fixture(scope="session")
def redis():
    service = services.Redis()
    service.start()
    yield service
    service.stop()


@pytest.fixture(scope="session")
def postgres():
    service = services.Postgres()
    service.start()
    yield service
    service.remove()


@pytest.fixture(scope="session")
def new_data(tmp_path_factory):
    """Call it for a data folder with an empty database, migrated once for all test processes."""
    own = tmp_path_factory.getbasetemp()
    template = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "migrated"

    def copy(data=None):
        with FileLock(f"{template}.lock"):
            if not template.exists():
                offerscope("migrate", "--data", template).check_returncode()
        data = data or tmp_path_factory.mktemp("server") / "data"
        data.mkdir(exist_ok=True)
        for file in template.glob("offerscope.sqlite3*"):
            shutil.copy(file, data)
        return data

    return copy


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_data):
    """`offerscope serve` with its worker, on a database of its own."""
    chosen = os.environ.get("DATABASE_URL")
    database = chosen and services.new_database(chosen)
    running = Server(
        tmp_path_factory.mktemp("server") / "data" if database else new_data(),
        "--concurrency=2",
        DATABASE_URL=database,
        REDIS_URL=os.environ.get("REDIS_URL"),
    ).start()
    yield running
    running.stop()
    if database:
        services.drop_database(chosen, database)


@pytest.fixture(scope="session")
def chromium():
    """The headless shell is the same engine without the window, and a third cheaper."""
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return services.find_program("Chromium", *names)


@pytest.fixture(scope="session")
def browser(chromium, server, tmp_path_factory):
    """One profile and renderer for all tests, so that the chart library is compiled once."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("chromium"),
            executable_path=chromium,
            args=["--disable-gpu", "--renderer-process-limit=1", "--enable-bfcache"],
            ignore_default_args=["--disable-back-forward-cache"],  # users have the cache on
            base_url=server.url,
            reduced_motion="reduce",
            viewport=DESKTOP,
        )
        context.set_default_timeout(60_000)
        context.pages[0].goto("/api/v1/health/")  # keeps the renderer alive between tests
        yield context
        context.close()


@pytest.fixture
def console_errors():
    return []


@pytest.fixture
def page(browser, server, console_errors):
    """A page on the real server. An error in its console or in an API reply fails the test."""

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def note_uncaught(error):
        console_errors.append(error.stack or str(error))

    def check(reply):
        if "date" not in reply.headers:  # The test made this reply up.
            return
        with suppress(PlaywrightError):  # The page may have moved on, and dropped the body.
            asked = reply.request.method, reply.url
            if fault := mismatch(*asked, reply.status, reply.headers, reply.body):
                console_errors.append(fault)

    # The same tab as in the last test, since a new one would load and compile every script again.
    tab = browser.pages[1] if len(browser.pages) > 1 else browser.new_page()
    listeners = {"console": note, "response": check, "pageerror": note_uncaught}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    seen = list(console_errors)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    try:
        make_as_new(tab)
    except PlaywrightError:  # The test closed it, or left it on its way to another page.
        tab.close()
    browser.clear_cookies()
    browser.pages[0].evaluate("localStorage.clear()")
    assert not seen


@pytest.fixture
def requested(page):
    """The addresses that the page has asked for."""
    addresses = []

    def note(request):
        addresses.append(request.url)

    page.on("request", note)
    yield addresses
    page.remove_listener("request", note)


def make_as_new(tab):
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto("about:blank")
    tab.set_viewport_size(DESKTOP)
    tab.emulate_media(color_scheme="light")
    tab.mouse.move(0, 0)
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Page.resetNavigationHistory")
    devtools.detach()
