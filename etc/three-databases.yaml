# One server in front of three databases: invoices in PostgreSQL, orders in MySQL or MariaDB, and
# everything else in SQLite. Set BILLING_PASSWORD and SHOP_PASSWORD before you start it.

backends:
  - name: main
    driver: sqlite
    path: micro-seq.db
  - name: billing
    driver: pgsql
    host: 127.0.0.1
    port: 5432
    database: billing
    user: seq
    password: ${BILLING_PASSWORD}
  - name: shop
    driver: mysql
    host: 127.0.0.1
    port: 3306
    database: shop
    user: seq
    password: ${SHOP_PASSWORD}

frontends:
  - plugin: http
    listen: 127.0.0.1:8080
  - plugin: line
    listen: 127.0.0.1:7070

rules:
  - match: "INV*"
    backend: billing
    overflow: refuse
    ledger: true
  - match: "ORD*"
    backend: shop
  - match: "LOG*"
    cache: 10000

series:
  - name: invoice
    pattern: "INV-{yyyy}-{n:5}"
    timezone: Europe/Berlin
