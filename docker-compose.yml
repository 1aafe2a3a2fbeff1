# docker compose up --detach --scale worker=4
# docker compose exec web offerscope account NAME
name: offerscope

x-offerscope: &offerscope
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://offerscope:${POSTGRES_PASSWORD:-offerscope}@postgres:5432/offerscope
    REDIS_URL: redis://redis:6379/0
    OFFERSCOPE_LOGIN: "1"
    OFFERSCOPE_HOSTS: ${OFFERSCOPE_HOSTS:-}
    OFFERSCOPE_TLS: ${OFFERSCOPE_TLS:-0}
    OFFERSCOPE_SECRET_KEY: ${OFFERSCOPE_SECRET_KEY:-}
    OFFERSCOPE_PLUGINS: ${OFFERSCOPE_PLUGINS:-}
    OFFERSCOPE_JOB_SECONDS: ${OFFERSCOPE_JOB_SECONDS:-}
    OFFERSCOPE_JOB_MEGABYTES: ${OFFERSCOPE_JOB_MEGABYTES:-}
    OFFERSCOPE_QUEUE_LIMIT: ${OFFERSCOPE_QUEUE_LIMIT:-}
    OFFERSCOPE_SWEEP_QUEUE_LIMIT: ${OFFERSCOPE_SWEEP_QUEUE_LIMIT:-}
    OFFERSCOPE_WORKER_SILENCE_SECONDS: ${OFFERSCOPE_WORKER_SILENCE_SECONDS:-}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *offerscope
    command: [offerscope, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *offerscope
    command: [offerscope, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports: ["${OFFERSCOPE_PUBLISH:-8000}:8000"]
    volumes: [web:/data]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/api/v1/health/")
      interval: 10s
      start_period: 30s

  worker:
    <<: *offerscope
    command: [offerscope, worker, --concurrency, "${OFFERSCOPE_CONCURRENCY:-1}"]
    healthcheck:
      test: [CMD, offerscope, worker, --check]
      interval: 60s
      start_period: 30s

  # These two publish no port: only the containers above can reach them.
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: offerscope
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-offerscope}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, offerscope]
      interval: 5s
      retries: 12

  # It needs no volume: all that it holds is rebuilt from the database.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  web:
  postgres:
