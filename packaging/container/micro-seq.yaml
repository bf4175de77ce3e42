# The image's configuration. A key whose variable is unset or empty counts as absent.
backends:
  - name: main
    driver: ${SEQ_DB_DRIVER:-sqlite}
    create: false # an empty volume must not start again at 1; see `micro-seq init`
    path: ${SEQ_DB_PATH:-}
    host: ${SEQ_DB_HOST:-}
    port: ${SEQ_DB_PORT:-}
    database: ${SEQ_DB_NAME:-}
    user: ${SEQ_DB_USER:-}
    password: ${SEQ_DB_PASSWORD:-}
    password_file: ${SEQ_DB_PASSWORD_FILE:-}
    tls_ca: ${SEQ_DB_TLS_CA:-}

witness: /var/lib/micro-seq/micro-seq.witness

frontends:
  - plugin: http
    listen: 0.0.0.0:8080
    allow_anonymous: ${SEQ_ALLOW_ANONYMOUS:-false}
  - plugin: line
    listen: 0.0.0.0:7070
    allow_anonymous: ${SEQ_ALLOW_ANONYMOUS:-false}
  - plugin: resp
    listen: 0.0.0.0:6380
    allow_anonymous: ${SEQ_ALLOW_ANONYMOUS:-false}

# A token without a secret is left out.
tokens:
  - name: admin
    role: admin
    secret: ${SEQ_ADMIN_TOKEN:-}
  - name: app
    role: generate
    secret: ${SEQ_GENERATE_TOKEN:-}
  - name: reader
    role: read
    secret: ${SEQ_READ_TOKEN:-}

log_level: ${SEQ_LOG_LEVEL:-info}
