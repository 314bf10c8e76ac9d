# docker compose up                       serves on http://127.0.0.1:4747, and prints the keys once
# docker compose up -d --scale worker=3   spreads webhook delivery over three processes
name: earshot

# A setting with no value here is taken from the shell or from .env, when it is set there.
x-settings: &settings
  EARSHOT_REDIS_URL: redis://redis:6379
  EARSHOT_PORT: ${EARSHOT_PORT:-4747}
  EARSHOT_PUBLIC_URL:
  EARSHOT_ALLOWED_HOSTS:
  EARSHOT_ALLOWED_ORIGINS:
  EARSHOT_SECRET:
  EARSHOT_MANAGER_KEY:
  EARSHOT_METRICS_TOKEN:
  EARSHOT_TRUSTED_CALLBACK_ORIGINS:
  EARSHOT_RETRY_DELAYS_MS:
  EARSHOT_RATE_LIMIT:
  EARSHOT_LOG_LEVEL:
  # Under other names, because a shell's own values are for other programs and seldom fit a container.
  HTTPS_PROXY: ${EARSHOT_HTTPS_PROXY:-}
  NO_PROXY: ${EARSHOT_NO_PROXY:-}
  NODE_EXTRA_CA_CERTS: ${EARSHOT_EXTRA_CA_CERTS:-}

x-earshot: &earshot
  build: .
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, store]
  # The way to a webhook receiver on the machine itself.
  extra_hosts: ["host.docker.internal:host-gateway"]
  # Holds the secret that the first process to start generates, and all of them share.
  volumes: ["secret:/data"]
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *earshot
    environment:
      <<: *settings
      EARSHOT_ROLE: api
    ports: ["${EARSHOT_PUBLISH_ON:-127.0.0.1}:${EARSHOT_PORT:-4747}:${EARSHOT_PORT:-4747}"]

  worker:
    <<: *earshot
    environment:
      <<: *settings
      EARSHOT_ROLE: worker
    # So that two containers never fill the new volume at once.
    depends_on:
      redis:
        condition: service_healthy
      api:
        condition: service_started

  # No published port, on a network that only Earshot shares.
  redis:
    image: redis:8-alpine
    command: redis-server --appendonly yes --appendfsync always --save "" --maxmemory ${EARSHOT_MAX_MEMORY:-0} --maxmemory-policy noeviction --protected-mode no
    restart: unless-stopped
    networks: [store]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      start_period: 5m

networks:
  store:
    internal: true

volumes:
  redis:
  secret:
