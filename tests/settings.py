"""The product's settings, on a data folder that lasts for one test session."""

import atexit
import os
import shutil
import tempfile

for inherited in [name for name in os.environ if name.startswith("OFFERSCOPE_")]:
    del os.environ[inherited]
os.environ["OFFERSCOPE_DATA"] = tempfile.mkdtemp(prefix="offerscope-tests-")
atexit.register(shutil.rmtree, os.environ["OFFERSCOPE_DATA"], ignore_errors=True)

from explorer.settings import *  # noqa: E402, F403

MIDDLEWARE = ["tests.server.replies.check_replies", *MIDDLEWARE]  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
