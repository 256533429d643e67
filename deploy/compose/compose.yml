# One server and Prometheus. First: ./make-secrets; then: docker compose up -d
name: linkrec

services:
  linkrec:
    build: ../..
    image: linkrec
    restart: unless-stopped
    environment:
      LINKRECD_TOKENS_FILE: /run/secrets/tokens
      LINKRECD_METRICS_LISTEN: 0.0.0.0:9447
      LINKRECD_BACKUP_DIR: /backups
    secrets: [tokens]
    ports: ["127.0.0.1:7447:7447"]
    volumes: ["data:/data", "backups:/backups"]
    read_only: true
    cap_drop: [ALL]
    mem_limit: 4g

  # This needs sync.toml beside this file, and PGPASSWORD=... in secrets/postgres.env. Then:
  # docker compose --profile sync up -d
  sync:
    profiles: [sync]
    image: linkrec
    pull_policy: never
    restart: unless-stopped
    depends_on: [linkrec]
    entrypoint: [linkrec, sync, /etc/linkrec/sync.toml]
    environment:
      LINKREC_SERVER: linkrec:7447
      LINKREC_PLAINTEXT: "1"
      LINKREC_TOKEN_FILE: /run/secrets/admin_token
    env_file: [secrets/postgres.env]
    secrets: [admin_token]
    volumes:
      - {type: bind, source: ./sync.toml, target: /etc/linkrec/sync.toml, read_only: true}
    healthcheck: {disable: true}
    read_only: true
    cap_drop: [ALL]
    mem_limit: 1g

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    secrets: [metrics_token]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

secrets:
  tokens: {file: secrets/tokens}
  admin_token: {file: secrets/admin.token}
  metrics_token: {file: secrets/metrics.token}

volumes:
  data:
  backups:
  prometheus:
