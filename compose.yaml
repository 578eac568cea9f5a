# A cluster on one host, to try out: a server, three workers, PostgreSQL and Temporal's development server.
# See docs/deployment.md.
name: rumo

x-node: &node
  build: .
  init: true
  restart: unless-stopped
  # Longer than the longest write, which a stopping node lets end.
  stop_grace_period: 60s
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
  # What the catalog's templates read as `env`.
  env_file:
    - { path: "${RUMO_CATALOG:?Name the folder that holds rumo.yaml}/.env", required: false }
  volumes:
    - ${RUMO_CATALOG}:/catalog:ro
  depends_on:
    postgres: { condition: service_healthy }
    temporal: { condition: service_healthy }

services:
  server:
    <<: *node
    command: serve --host 0.0.0.0 --public-url http://localhost:7866 --db postgres://rumo@postgres/rumo --temporal temporal:7233
    ports: ["127.0.0.1:7866:7866"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7866/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s

  worker:
    <<: *node
    command: worker --db postgres://rumo@postgres/rumo --temporal temporal:7233
    deploy: { replicas: 3 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rumo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, rumo]
      interval: 2s
      retries: 30

  # It keeps nothing across a restart, and need not: unfinished runs get new workflows from the journal.
  temporal:
    image: temporalio/temporal
    restart: unless-stopped
    command: server start-dev --headless --ip 0.0.0.0
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 2s
      retries: 30

volumes:
  postgres:
