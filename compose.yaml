# A cluster on one machine. Settings go in .env beside this file; docs/deployment.md has the steps.
name: flownex

x-flownex: &flownex
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATABASE_URL: postgresql://flownex@postgres/flownex
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    FLOWNEX_HOME: /data
  volumes:
    - data:/data  # the secret key and the files, which the server and the workers share
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  server:
    <<: *flownex
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      # Never through an outbound proxy that .env names.
      test: [CMD, env, no_proxy=*, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 60s

  worker:
    <<: *flownex
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: flownex
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the image's first, temporary server listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=flownex]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # it carries only wake-ups, so nothing need outlive it
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
