# micro-seq's default configuration. The keys behind a # show their defaults or an example.
# Check a change with: micro-seq check -c FILE
# Relative paths start at this file's folder. ${NAME} and ${NAME:-default} come from the environment.

# Where the counters are kept. The first backend takes the prefixes that no rule sends elsewhere.
backends:
  - name: main
    driver: sqlite
    path: micro-seq.db
    # timeout: 5s                # the longest that a request waits for this backend
    # max_waiting: 100000        # more waiting requests than this are answered `busy`
    # create: true               # false leaves the file and the first tables to `micro-seq init`

  # - name: billing
  #   driver: pgsql              # or mysql
  #   host: db1.example.com      # or a socket; pgsql takes a list and finds the primary
  #   port: 5432                 # one port, or one for each host
  #   database: billing
  #   schema: numbers            # pgsql only; by default the account's search_path decides
  #   user: seq
  #   password: ${BILLING_PASSWORD}
  #   password_file: billing.password    # in place of password; read at every connect
  #   tls_ca: db-ca.pem          # use TLS, and verify the server against this authority
  #   tls_certificate: client.pem
  #   tls_key: client.key
  #   weak_durability: refuse    # allow writes even where a crash of the database can lose commits

# This machine's record of the counters, which keeps a restored database from repeating codes; or off.
# Several servers can share one, on another database server: {driver: pgsql, host: db3, database: w}
# witness: micro-seq.witness

# Where clients connect: any number of http, line and resp.
frontends:
  - plugin: http
    listen: 127.0.0.1:8080       # host:port, [v6]:port or unix:PATH
    # hosts: [seq.example.com]   # names that browsers may use while there are no tokens
    # tls: {certificate: server.pem, key: server.key}
    # max_connections: 10000
    # allow_anonymous: false     # true allows a public address without tokens
  - plugin: line
    listen: 127.0.0.1:7070
  # - plugin: resp               # for Redis clients
  #   listen: 127.0.0.1:6380

# The first rule whose glob matches a prefix applies.
# rules:
#   - match: "INV*"
#     backend: billing
#     overflow: refuse           # by default, widen: ORD9999 is followed by ORD10000
#     ledger: true               # record every draw, jump and void
#     gapless: serial            # or parallel: draws roll back with their callers; not on SQLite
#     auto_create: true          # false: an unknown prefix is `not_found`
#     overlap: refuse            # or allow: A1 + 0001 may then repeat A + 10001
#   - match: "LOG*"
#     cache: 10000               # reserve blocks of numbers; a crash leaves a gap

# The first glob that matches a tenant chooses its backend, ahead of the rules.
# tenants:
#   - match: "eu-*"
#     backend: billing

# Dated numbering. SIGHUP reloads this section, and `micro-seq define` stores further series.
# series:
#   - name: invoice
#     pattern: "INV-{branch}-{fyyyy}{MM}-{n:5}"
#     vars: {branch: [BER, MUC]} # for each variable, a list of values or a glob
#     timezone: Europe/Berlin    # UTC by default
#     restart: yearly            # quarterly, monthly, weekly, daily, never; by default, as printed
#     year_starts: 04-01         # for the fiscal-year fields
#     start: 1                   # the first number of each new sequence
#     ledger: true               # as in a rule
#     overflow: refuse
#     max_length: 24             # a longer code is `exhausted`
#     max_past: 90d              # a `date` further from today is `invalid`
#     max_future: 1d
#     ordered_dates: true        # refuse a draw that is dated before the latest one

# With tokens, every operation needs one. SIGHUP reloads this section.
# tokens:
#   - name: shop                 # two tokens may share a name while its secret is replaced
#     secret: ${SHOP_TOKEN}
#     secret_file: shop.secret   # in place of secret
#     role: generate             # or read, admin
#     match: "ORD*"              # every prefix by default
#     tenant: eu-acme            # acts for this tenant alone

# key_ttl: 24h                   # how long an idempotency key is honoured
# language: en                   # or zh
# log_level: info                # or error, warn, debug
# module_dirs: [modules]         # further folders of drivers and plugins
