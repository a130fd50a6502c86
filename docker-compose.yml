# Glycast on one host, behind HTTPS. See docs/compose.md.
name: glycast

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-environment: &environment
  GLYCAST_SECRETS_DIR: /secrets
  GLYCAST_PUBLIC_URL: https://${GLYCAST_HOST:-localhost}
  GLYCAST_HEALTH_FILE: /tmp/well
  GLYCAST_NOTIFY_NETWORKS: ${GLYCAST_NOTIFY_NETWORKS:-}
  GLYCAST_MAIL_URL: ${GLYCAST_MAIL_URL:-}
  GLYCAST_FCM_CREDENTIALS: ${GLYCAST_FCM_CREDENTIALS:-}
  GLYCAST_APNS_KEY: ${GLYCAST_APNS_KEY:-}
  GLYCAST_APNS_KEY_ID: ${GLYCAST_APNS_KEY_ID:-}
  GLYCAST_APNS_TEAM_ID: ${GLYCAST_APNS_TEAM_ID:-}
  GLYCAST_APNS_TOPIC: ${GLYCAST_APNS_TOPIC:-}
  GLYCAST_APNS_URL: ${GLYCAST_APNS_URL:-}
  GLYCAST_APNS_CRITICAL: ${GLYCAST_APNS_CRITICAL:-}
  GLYCAST_RETENTION_DAYS: ${GLYCAST_RETENTION_DAYS:-}
  GLYCAST_FOOD_TABLE: ${GLYCAST_FOOD_TABLE:-}
  GLYCAST_OPEN_FOOD_FACTS_URL: ${GLYCAST_OPEN_FOOD_FACTS_URL:-}
  GLYCAST_SPEECH_MODEL: ${GLYCAST_SPEECH_MODEL:-}
  GLYCAST_LLM_URL: ${GLYCAST_LLM_URL:-}
  GLYCAST_LLM_MODEL: ${GLYCAST_LLM_MODEL:-}
  GLYCAST_LLM_API_KEY: ${GLYCAST_LLM_API_KEY:-}

x-glycast: &glycast
  <<: *service
  # `secrets` builds it.
  image: glycast
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  networks: [default, storage]
  environment: *environment
  volumes:
    - secrets:/secrets:ro
    # Only what can be fetched again: the food table and the speech model.
    - downloads:/data
    # On disk, since an upload of 1 GiB passes through it.
    - /tmp
  depends_on:
    migrate: {condition: service_completed_successfully}

x-background: &background
  <<: *glycast
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: [CMD-SHELL, 'find "$$GLYCAST_HEALTH_FILE" -newermt "30 seconds ago" | grep -q .']

services:
  secrets:
    build: .
    image: glycast
    pull_policy: build
    command: [python, /opt/glycast/make_secrets.py, /secrets, "postgres:5432", "redis:6379"]
    network_mode: none
    volumes: [secrets:/secrets]

  postgres:
    <<: *service
    image: postgres:17-trixie
    # By default a failed statement is logged with the values that it held.
    command:
      - postgres
      - --max_connections=200
      - --shared_buffers=512MB
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: glycast
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
      POSTGRES_INITDB_ARGS: --data-checksums
    shm_size: 256mb
    stop_grace_period: 1m
    networks: [storage]
    volumes:
      - secrets:/secrets:ro
      - database:/var/lib/postgresql/data
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      # Over TCP, which is closed until the first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=glycast]

  redis:
    <<: *service
    image: redis:7.2-alpine
    # It holds only ids that the database has too, so it saves nothing.
    command: [redis-server, /secrets/redis.conf, --port, "6379", --save, ""]
    # The owner of the secrets.
    user: "10001:10001"
    read_only: true
    cap_drop: [ALL]
    networks: [storage]
    volumes: [secrets:/secrets:ro]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cat /secrets/redis_password) redis-cli -p 6379 ping | grep -q PONG

  migrate:
    <<: *glycast
    command: [glycast, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *glycast
    command: [glycast, api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      # Nothing reaches it but through Caddy, which overwrites the header with the true address.
      FORWARDED_ALLOW_IPS: "*"
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")

  alerts:
    <<: *background
    command: [glycast, worker, alerts, notifications, forecasts]

  meals:
    <<: *background
    command: [glycast, worker, meals, llm]

  speech:
    <<: *background
    command: [glycast, worker, speech, photos]

  training:
    <<: *background
    command: [glycast, worker, training]
    # When cores are short, uploads and alerts go first. Others have 1024.
    cpu_shares: 128

  imports:
    <<: *background
    command: [glycast, worker, imports]
    cpu_shares: 128

  beat:
    <<: *background
    command: [glycast, beat]

  caddy:
    <<: *service
    image: caddy:2-alpine
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      GLYCAST_HOST: ${GLYCAST_HOST:-localhost}
      GLYCAST_TRUSTED_PROXIES: ${GLYCAST_TRUSTED_PROXIES:-}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      # The folder: a mounted file goes stale when git replaces it.
      - ./deploy:/etc/caddy:ro
      - certificates:/data
    depends_on:
      api: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081"]

  llm:
    <<: *service
    profiles: [llm]
    image: ghcr.io/ggml-org/llama.cpp:server
    command: [--host, 0.0.0.0, --port, "8080", --ctx-size, "4096"]
    environment:
      LLAMA_ARG_HF_REPO: ${GLYCAST_LLM_REPOSITORY:-Qwen/Qwen2.5-1.5B-Instruct-GGUF}
      LLAMA_CACHE: /models
    cpu_shares: 128
    volumes: [llm:/models]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:8080/health"]
      # The first start downloads the model.
      start_period: 30m

networks:
  storage:
    internal: true

volumes:
  secrets:
  database:
  downloads:
  certificates:
  llm:
