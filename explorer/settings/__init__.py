"""Django's settings. docs/operating.md lists the environment variables that change them."""

import os
from importlib.metadata import version
from pathlib import Path

from allocator import limits
from explorer.settings import assets, environment

YEAR = 365 * 24 * 3600

# NumPy would start a thread for each core, which spins for a while and is never given work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

DATA_FOLDER = environment.data_folder()
DATABASES = {"default": environment.database(DATA_FOLDER)}
REDIS_URL = environment.redis_url()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# Jobs

JOB_SECONDS = environment.positive("OFFERSCOPE_JOB_SECONDS", 3600)
JOB_MEGABYTES = environment.positive("OFFERSCOPE_JOB_MEGABYTES", 8192)
QUEUE_LIMIT = environment.positive("OFFERSCOPE_QUEUE_LIMIT", 1000)
BACKGROUND_QUEUE_LIMIT = environment.positive("OFFERSCOPE_SWEEP_QUEUE_LIMIT", 20_000)
WORKER_SILENCE_SECONDS = environment.positive("OFFERSCOPE_WORKER_SILENCE_SECONDS", 10)

# Access

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_FOLDER)
BEHIND_TLS = environment.flag("OFFERSCOPE_TLS")
PUBLIC_HOSTS = environment.names("OFFERSCOPE_HOSTS")
LOGIN_REQUIRED = environment.flag("OFFERSCOPE_LOGIN") or BEHIND_TLS or bool(PUBLIC_HOSTS)
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.names("OFFERSCOPE_BOUND_TO")]
# With a login, a page that reaches us under its own name has no session to ride on.
ALLOWED_HOSTS = ["*"] if LOGIN_REQUIRED and not PUBLIC_HOSTS else LOOPBACK_HOSTS + PUBLIC_HOSTS
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
SESSION_COOKIE_NAME = "offerscope_session"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("MinimumLength", "CommonPassword", "NumericPassword")
]

SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_TLS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = YEAR if BEHIND_TLS else 0
SECURE_REDIRECT_EXEMPT = [r"^api/v1/health/$"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly and Ace inject their styles
        "img-src": ["'self'", "data:", "blob:"],
        "worker-src": ["'self'", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Dumps carry secrets, so an upload stays in memory and never reaches a temporary file.
REQUEST_BYTES = limits.MAX_FILE_BYTES + 2**20
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = REQUEST_BYTES

# The application

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "csp",
    "django_ace",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework.authtoken",
    "explorer.jobs",
    "explorer.masters",
    "explorer.scenarios",
    "explorer.runs",
    "explorer.profiles",
    "explorer.analyses",
    "explorer.sweeps",
    "explorer.benchmarks",
    "explorer.pages",
    "explorer.reports",
]
MIDDLEWARE = [
    "csp.middleware.CSPMiddleware",
    "explorer.access.guards.screen_requests",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "explorer.access.guards.require_login",
    "explorer.webserver.middleware.offload_requests",
]
ROOT_URLCONF = "explorer.urls"

# The wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).parents[1]
IN_CHECKOUT = not (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE.parent if IN_CHECKOUT else PACKAGE
LOADERS = [f"django.template.loaders.{kind}.Loader" for kind in ("filesystem", "app_directories")]
CACHED_LOADERS = [("django.template.loaders.cached.Loader", LOADERS)]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "loaders": LOADERS if IN_CHECKOUT else CACHED_LOADERS,
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
        },
    }
]

STATICFILES_DIRS = [ASSETS / "static", ("plotly", assets.plotly_folder())]
STATIC_URL = f"/static/{assets.fingerprint(ASSETS / 'static')}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = IN_CHECKOUT
WHITENOISE_MAX_AGE = YEAR  # a changed file has another address, from the next start on
WHITENOISE_ALLOW_ALL_ORIGINS = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "explorer.access.browsers.BrowserAuthentication",
    ],
    "DEFAULT_RENDERER_CLASSES": ["explorer.api.formats.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "explorer.api.formats.JsonParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "explorer.api.formats.FirstRenderer",
    "DEFAULT_FILTER_BACKENDS": [
        "django_filters.rest_framework.DjangoFilterBackend",
        "rest_framework.filters.SearchFilter",
        "explorer.api.paging.StableOrdering",
    ],
    "DEFAULT_PAGINATION_CLASS": "explorer.api.paging.Pages",
    "DEFAULT_SCHEMA_CLASS": "explorer.api.schema.Operations",
    "EXCEPTION_HANDLER": "explorer.api.errors.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Offerscope",
    "DESCRIPTION": "Everything that the pages do: scenarios, runs, explanations and profiles.",
    "VERSION": version("offerscope"),
    "OAS_VERSION": "3.1.0",  # whose schemas are JSON Schema, as pydantic writes it
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # choices stay inline, where two apps cannot clash on a name
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "celery.worker.request": {"level": "CRITICAL"},  # a traceback for each process we stop
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
