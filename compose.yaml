# A workspace on PostgreSQL, on this machine's loopback. docs/workspace.md has the steps.
services:
  workspace:
    build: .
    environment:
      HOLDTRUE_DATABASE: postgresql://holdtrue@database/holdtrue
      HOLDTRUE_PUBLIC_URL: ${HOLDTRUE_PUBLIC_URL:-http://127.0.0.1:4654}
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    ports:
      - "127.0.0.1:4654:4654"
    volumes:
      - home:/var/lib/holdtrue
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: holdtrue
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "holdtrue"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  home:
  database:
