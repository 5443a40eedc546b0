# Two replicas behind one port, on a persistent Redis. docs/deployment.md explains it.
#
#   docker compose up                         http://127.0.0.1:50051
#   docker compose --profile monitoring up    also Grafana on port 3000 and Prometheus on 9090
#
# compose.admin.yaml adds the admin API, and the profile `archive` a PostgreSQL for ended matches.
name: parlor

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

x-replica: &replica
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Settings of your own, as PARLOR_NAME=value lines.
  env_file:
    - path: parlor.env
      required: false
  environment:
    PARLOR_REDIS_URL: redis://redis:6379
    PARLOR_REDIS_PASSWORD_FILE: /secrets/redis-password
    PARLOR_SIGNING_KEY_FILE: /secrets/signing-key
    PARLOR_GAMES_DIR: /games
    PARLOR_METRICS_LISTEN: 0.0.0.0:9464
    PARLOR_TRUSTED_PROXIES: ${SUBNET_PREFIX:-172.29.51}.2/32
    # Long enough for the proxy's health check to notice.
    PARLOR_DRAIN_PAUSE: 3s
  volumes:
    - secrets:/secrets:ro
    # Your own games, which user 65532 must be able to read. A mistyped folder is an error, and is not created.
    - type: bind
      source: ${GAMES_DIR:-./games}
      target: /games
      read_only: true
      bind: {create_host_path: false}
  networks: [front, store]
  ulimits:
    nofile: 65536
  stop_grace_period: 30s
  depends_on:
    redis:
      condition: service_healthy

services:
  # Makes the secrets on the first start, and leaves them alone afterwards.
  secrets:
    <<: *confined
    image: &redis-image redis:8.2-alpine
    restart: "no"
    entrypoint: [sh, -euc]
    command:
      - |
        cd /secrets
        for name in signing-key redis-password; do
          [ -s $$name ] && continue
          od -An -N32 -tx1 /dev/urandom | tr -d ' \n' > $$name.new
          mv $$name.new $$name
        done
    volumes: ["secrets:/secrets"]
    network_mode: none

  redis:
    <<: *confined
    image: *redis-image
    user: redis
    entrypoint:
      - sh
      - -euc
      # Runs the next argument with the password, which it trims as the server does: of a byte order mark and line ends.
      - &with-password |
        mark=$$(printf '\357\273\277') ends=$$(printf '\n\r') p=$$(cat /secrets/redis-password)
        p=$${p#"$$mark"}
        export REDISCLI_AUTH="$${p%"$${p##*[!$$ends]}"}"
        eval "exec $$0"
    # REDIS_APPENDFSYNC=everysec is faster on a slow disk, and a crash can then lose two seconds of moves.
    command:
      - >-
        redis-server --bind 0.0.0.0 --dir /data --save '' --appendonly yes --appendfsync ${REDIS_APPENDFSYNC:-always}
        --maxmemory ${REDIS_MAXMEMORY:-1gb} --maxmemory-policy noeviction --requirepass "$$REDISCLI_AUTH"
    healthcheck:
      test: [CMD, sh, -euc, *with-password, redis-cli -h 127.0.0.1 -e ping]
      interval: 2s
      start_period: 5m
    volumes: ["redis:/data", "secrets:/secrets:ro"]
    networks: [store]
    depends_on:
      secrets:
        condition: service_completed_successfully

  # The replicas use it once parlor.env has its URL. They do not wait for it, as play goes on while it is away.
  postgres:
    <<: *confined
    profiles: [archive]
    image: postgres:17-alpine
    user: postgres
    environment:
      ARCHIVE_PASSWORD: ${ARCHIVE_PASSWORD:-}
      # With these, `psql` and `pg_dump` need no arguments in the container.
      PGHOST: /var/run/postgresql
      PGUSER: parlor
      PGDATA: /var/lib/postgresql/data/cluster
    entrypoint: [sh, -euc]
    # The first start makes the database under another name, so that one which is cut short leaves nothing half made.
    command:
      - |
        if [ ! -d "$$PGDATA" ]; then
          : "$${ARCHIVE_PASSWORD:?write ARCHIVE_PASSWORD=SECRET into deploy/.env}"
          new=$$PGDATA.new
          rm -rf "$$new"
          printf '%s\n' "$$ARCHIVE_PASSWORD" | initdb --pgdata "$$new" --username parlor --pwfile /dev/stdin \
            --auth-local trust --auth-host scram-sha-256 --encoding UTF8 --no-locale
          echo 'host all all all scram-sha-256' >> "$$new/pg_hba.conf"
          echo 'CREATE DATABASE parlor' | postgres --single -D "$$new" -c exit_on_error=on postgres
          mv "$$new" "$$PGDATA"
        fi
        exec postgres -h 0.0.0.0 -k "$$PGHOST"
    healthcheck:
      test: [CMD, psql, --command, SELECT 1]
      interval: 5s
      start_period: 5m
    # On SIGTERM it would wait for the replicas to disconnect.
    stop_signal: SIGINT
    stop_grace_period: 60s
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/var/run/postgresql]
    networks: [store]

  # Two services and not one scaled by two, so that they can be restarted one at a time.
  parlor-1: *replica
  parlor-2: *replica

  proxy:
    <<: *confined
    image: traefik:v3.7
    user: "65532:65532"
    entrypoint: [traefik]
    command: [--configFile=/etc/traefik/traefik.yaml]
    healthcheck:
      test: [CMD, traefik, healthcheck, --configFile=/etc/traefik/traefik.yaml]
      interval: 5s
    volumes:
      - ./compose/traefik.yaml:/etc/traefik/traefik.yaml:ro
      - ./compose/routes.yaml:/etc/traefik/routes.yaml:ro
    ports: ["${PUBLISH_ADDRESS:-127.0.0.1:50051}:50051"]
    networks:
      front:
        ipv4_address: ${SUBNET_PREFIX:-172.29.51}.2
    ulimits:
      nofile: 65536
    depends_on:
      parlor-1:
        condition: service_healthy
      parlor-2:
        condition: service_healthy

  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/parlor/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    networks: [front]

  # It has no account, and so no password: whoever reaches it may look, and nobody may edit.
  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/parlor.json
    volumes:
      - ./compose/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/parlor.yaml:ro
      - ./helm/parlor/monitoring/dashboard.json:/etc/grafana/dashboards/parlor.json:ro
      - grafana:/var/lib/grafana
    tmpfs: [/tmp]
    ports: ["127.0.0.1:3000:3000"]
    networks: [front]

networks:
  # The proxy has a fixed address, outside the range that is dealt out, because the replicas trust that one alone.
  front:
    ipam:
      config:
        - subnet: ${SUBNET_PREFIX:-172.29.51}.0/24
          ip_range: ${SUBNET_PREFIX:-172.29.51}.128/25
          gateway: ${SUBNET_PREFIX:-172.29.51}.1
  store:
    internal: true

volumes:
  grafana:
  postgres:
  prometheus:
  redis:
  secrets:
