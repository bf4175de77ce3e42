# shellcheck shell=bash
# Sourced by the scripts: the package lists, and the means to install them.

# To build and run the server. The libdbd packages are clients, not database servers.
# shellcheck disable=SC2034
BUILD_PACKAGES=(
    gcc libc6-dev make cmake pkgconf tzdata lowdown
    libevent-dev libssl-dev libyaml-dev libjansson-dev libglib2.0-dev libcsv-dev
    libdbi-dev libsqlite3-dev libpq-dev libdbd-sqlite3 libdbd-mysql libdbd-pgsql
)

# To start real databases through tests/harness.
# shellcheck disable=SC2034
HARNESS_PACKAGES=(postgresql mariadb-server openssl python3 python3-psycopg2 python3-pymysql)

# To run every test.
# shellcheck disable=SC2034
TEST_PACKAGES=(
    "${BUILD_PACKAGES[@]}" "${HARNESS_PACKAGES[@]}"
    libcmocka-dev python3-pytest curl util-linux sqlite3
    pgbouncer libfaketime                               # pooling, and a settable clock
    redis-tools python3-redis                           # RESP
    chromium chromium-driver python3-selenium           # the console
    chromium-headless-shell                             # and a lighter browser for most of its tests
    prometheus python3-jsonschema openapi-specification # promtool, and /openapi.json
    default-jdk-headless                                # examples/SeqApi.java
    libpostgresql-jdbc-java libmariadb-java             # and its JDBC drivers
    nginx                                               # a proxy in front
    clang libclang-rt-dev                               # the fuzzers
    systemd man-db binutils                             # the installed files
    jq redis-server python3-yaml                        # the manual's recipes, and the container's
)

# shellcheck disable=SC2034
LINT_PACKAGES=(git clang-format clang-tidy flake8 shellcheck eslint node-typescript)

# Debian starts these when it installs them. The tests start their own, so nobody needs them.
SERVICES=(postgresql mariadb pgbouncer redis-server prometheus nginx)

# as_root COMMAND...: through sudo where needed, saying so first.
as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        echo "Using sudo to run: $*" >&2
        sudo "$@"
    else
        echo "This needs root, and there is no sudo. As root, run: $*" >&2
        return 1
    fi
}

has_service() {
    [ -d /run/systemd/system ] && systemctl cat "$1.service" >/dev/null 2>&1
}

# offered_packages PACKAGE...: prints those that apt can install. One unknown name would stop it.
offered_packages() {
    LC_ALL=C apt-cache policy "$@" | awk -F: '/^[^ ]/ { name = $1 } /Candidate: [0-9]/ { print name }'
}

# install_node_packages FOLDER: installs just what its package-lock.json names.
install_node_packages() {
    [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || return 0
    # Other builds of Node.js bring their own npm, and conflict with Debian's.
    command -v npm >/dev/null || install_packages npm
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund >&2
}

# install_packages PACKAGE...: installs those that are missing. Without apt it only lists them.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. If a step fails, install your equivalents of: $*" >&2
        return 0
    fi
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i* ]]; then
            missing+=("$package")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing: ${missing[*]}" >&2

    local service absent=()
    for service in "${SERVICES[@]}"; do
        has_service "$service" || absent+=("$service")
    done
    as_root apt-get update -qq >&2
    local offered
    mapfile -t offered < <(offered_packages "${missing[@]}")
    for package in "${missing[@]}"; do
        [[ " ${offered[*]} " == *" $package "* ]] ||
            echo "This release has no package $package. If a step fails, install its equivalent." >&2
    done
    # Without --no-remove, installing MariaDB would replace somebody's MySQL.
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends --no-remove "${offered[@]}" >&2
    for service in "${absent[@]}"; do
        if has_service "$service"; then
            echo "Turning off the $service service, which this installation added." >&2
            as_root systemctl disable --now "$service.service" >&2
        fi
    done
}
