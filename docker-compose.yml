# Needs DATABASE_PASSWORD and ADMIN_TOKEN, in the environment or in .env: see docs/operations.md.
name: painwatch

x-server: &server
  restart: unless-stopped
  depends_on:
    database: { condition: service_healthy }
  environment:
    PAINWATCH_DATABASE_URL: postgresql://painwatch@database/painwatch
    PGPASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    PAINWATCH_ADMIN_TOKEN: ${ADMIN_TOKEN:?choose a long random token for the first admin}
    # Only the proxy can reach the server, so its word on the scheme is taken.
    FORWARDED_ALLOW_IPS: "*"
  # What a server needs if it restarts while the database is down.
  volumes: ["standby:/data"]
  cap_drop: [ALL]

services:
  server:
    <<: *server
    build: { context: ., target: cpu }

  # docker compose --profile gpu up --scale server=0
  server-gpu:
    <<: *server
    profiles: [gpu]
    build: { context: ., target: cuda }
    networks:
      default: { aliases: [server] }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: painwatch
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, painwatch]
      interval: 2s
      retries: 30

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      SITE: ${SITE:-localhost}
    ports: ["443:443"]
    volumes: ["./docker/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

volumes:
  database:
  certificates:
  standby:
