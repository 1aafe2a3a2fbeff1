"""What the environment and the data folder tell the settings."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import dj_database_url
import platformdirs
from filelock import FileLock

from allocator.errors import InputError


def flag(name: str) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value in {"1", "true", "yes", "on"}:
        return True
    if value in {"", "0", "false", "no", "off"}:
        return False
    raise InputError(f'{name}: "{value}" is neither 1 nor 0.')


def positive(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal() or not int(value):
        raise InputError(f'{name}: "{value}" is not a whole number above 0.')
    return int(value)


def names(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("REDIS_URL is not an address like redis://HOST:6379/0.")
    return verified(url) if url.startswith("rediss://") else url


def verified(url: str) -> str:
    """Left to itself, kombu checks no certificate if `ssl_cert_reqs` is absent or misspelt."""
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    given = options.get("ssl_cert_reqs", "required")
    options["ssl_cert_reqs"] = wanted = given.lower().removeprefix("cert_")
    if wanted not in ("required", "optional", "none"):
        raise InputError(f'REDIS_URL: ssl_cert_reqs is required, optional or none, not "{given}".')
    options.setdefault("ssl_check_hostname", "false" if wanted == "none" else "true")
    return f"{address}?{urlencode(options)}"


def data_folder() -> Path:
    chosen = os.environ.get("OFFERSCOPE_DATA") or platformdirs.user_data_dir("offerscope")
    folder = Path(chosen).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """The installation's key, made on first use and readable by its owner alone."""
    if given := os.environ.get("OFFERSCOPE_SECRET_KEY"):
        return given
    file = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        file.touch(mode=0o600)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()


def database(folder: Path) -> dict[str, Any]:
    chosen: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(folder / "offerscope.sqlite3"),
    }
    if url := os.environ.get("DATABASE_URL"):
        try:
            chosen = dict(dj_database_url.parse(url))
        except ValueError:
            example = "postgres://USER:PASSWORD@HOST/NAME"
            raise InputError(f"DATABASE_URL is not an address like {example}.") from None
    options: dict[str, Any] = {"connect_timeout": 5}
    if chosen["ENGINE"].endswith("sqlite3"):
        # A deferred transaction that turns into a write fails at once, whatever the timeout.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # With secure_delete on, as Debian has it, deleting needs as much room as it frees.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST"
            ),
        }
    options |= chosen.get("OPTIONS", {})
    return chosen | {"OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
