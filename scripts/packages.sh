# shellcheck shell=bash
# Sourced by the scripts: the package lists, and the means to install them.

# To build and run the server. The libdbd packages are clients, not database servers.
# shellcheck disable=SC2034
BUILD_PACKAGES=(
    gcc libc6-dev make cmake pkgconf tzdata
    libevent-dev libssl-dev libyaml-dev libjansson-dev libglib2.0-dev
    libdbi-dev libdbd-sqlite3 libdbd-mysql libdbd-pgsql
)

# To start real databases through tests/harness.
# shellcheck disable=SC2034
HARNESS_PACKAGES=(postgresql mariadb-server openssl python3 python3-psycopg2 python3-pymysql)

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
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}
