# Three replicas on three NATS servers. On one host this is for trying them out.
# First: ./make-secrets; then: docker compose -f replicas.yml up -d
name: linkrec-replicas

x-nats: &nats
  image: nats:2.11-alpine
  restart: unless-stopped
  env_file: secrets/nats.env
  entrypoint: [sh, -c]
  command:
    - |
      for i in 0 1 2; do export NATS_ROUTE_$$i="'nats://linkrec:$$NATS_PASSWORD@nats-$$i:6222'"; done
      NATS_NAME=$$HOSTNAME exec nats-server -c /etc/nats.conf

x-replica: &replica
  image: linkrec
  pull_policy: never # linkrec-0 builds it
  restart: unless-stopped
  environment:
    LINKRECD_LOG: nats://nats-0:4222,nats://nats-1:4222,nats://nats-2:4222
    LINKRECD_NATS_LOGIN_FILE: /run/secrets/nats_login
    LINKRECD_TOKENS_FILE: /run/secrets/tokens
    LINKRECD_METRICS_LISTEN: 0.0.0.0:9447
  secrets: [tokens, nats_login]
  read_only: true
  cap_drop: [ALL]
  mem_limit: 4g

services:
  nats-0: {<<: *nats, hostname: nats-0, volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-0:/data"]}
  nats-1: {<<: *nats, hostname: nats-1, volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-1:/data"]}
  nats-2: {<<: *nats, hostname: nats-2, volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-2:/data"]}
  linkrec-0: {<<: *replica, build: ../.., pull_policy: build, ports: ["127.0.0.1:7447:7447"], volumes: ["linkrec-0:/data"]}
  linkrec-1: {<<: *replica, depends_on: [linkrec-0], ports: ["127.0.0.1:7448:7447"], volumes: ["linkrec-1:/data"]}
  linkrec-2: {<<: *replica, depends_on: [linkrec-0], ports: ["127.0.0.1:7449:7447"], volumes: ["linkrec-2:/data"]}

secrets:
  tokens: {file: secrets/tokens}
  nats_login: {file: secrets/nats.login}

volumes: {nats-0: {}, nats-1: {}, nats-2: {}, linkrec-0: {}, linkrec-1: {}, linkrec-2: {}}
