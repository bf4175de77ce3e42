# One server on SQLite. Put SEQ_ADMIN_TOKEN=... into a file named .env beside this one, then:
#   docker compose -f packaging/container/compose.yaml up -d
# On the very first start, and never again, create the database:
#   docker compose -f packaging/container/compose.yaml exec micro-seq micro-seq init
# `down --volumes` deletes the counters together with their witness.
name: micro-seq

services:
  micro-seq:
    image: micro-seq
    build:
      context: ../..
      dockerfile: packaging/container/Containerfile
    environment:
      SEQ_ADMIN_TOKEN: ${SEQ_ADMIN_TOKEN:?make one with openssl rand -hex 32}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/micro-seq
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  data:
