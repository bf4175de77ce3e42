# shellcheck shell=bash
# What the trials of both kinds of package check. Sourced inside the container.
set -euo pipefail
trap 'echo "FAILED: $BASH_COMMAND" >&2; journalctl --no-pager -n 30 -u micro-seq >&2' ERR
set -o errtrace
config=/etc/micro-seq/micro-seq.yaml

# expect WHAT EXPECTED ACTUAL
expect() {
    [ "$2" = "$3" ] || { echo "FAILED: $1: expected '$2', got '$3'" && return 1; }
    echo "ok: $1"
}

apt_get() {
    DEBIAN_FRONTEND=noninteractive \
        apt-get -qq --no-install-recommends -o Dpkg::Options::=--force-confold "$@"
}

# draw PARAMETERS [CURL OPTION...]
draw() {
    curl -sS -H 'Accept: text/plain' -d "$@" http://127.0.0.1:8080/micro-seq/sequence/next
}

server_pid() {
    systemctl show --value -p MainPID micro-seq
}

check_permissions() {
    expect "only root and the service reach the configuration" \
        "root:micro-seq:750 root:micro-seq:640 " "$(stat --printf '%U:%G:%a ' /etc/micro-seq $config)"
    expect "only the service reaches the counters" micro-seq:700 \
        "$(stat -c %U:%a /var/lib/micro-seq)"
}

check_first_start() {
    expect "the first code" ORD0001 "$(draw prefix=ORD)"
    local status
    status=/proc/$(server_pid)/status
    expect "it runs as its own user" "$(id -u micro-seq)" "$(awk '/^Uid:/ {print $2}' "$status")"
    expect "its system calls are filtered" 2 "$(awk '/^Seccomp:/ {print $2}' "$status")"
    check_permissions
}

# Leaves the server running, with WITNESS drawn twice.
check_witness() {
    local state=/var/lib/micro-seq
    systemctl stop micro-seq
    cp -a $state/micro-seq.db /root/backup.db
    systemctl start micro-seq
    expect "a code that the backup lacks" WITNESS0001 "$(draw prefix=WITNESS)"
    systemctl stop micro-seq
    cp -a /root/backup.db $state/micro-seq.db
    micro-seq recover -c $config
    expect "root's command leaves the files to the service" "" "$(find $state ! -user micro-seq)"
    systemctl start micro-seq
    expect "the witness undoes a restore" WITNESS0002 "$(draw prefix=WITNESS)"
    micro-seq health -c $config
}

# Leaves the configuration edited, with a series.
check_reload() {
    local before outcome=accepted
    before=$(server_pid)
    echo 'series: [{name: edited, pattern: "E-{n:3}", timezone: Europe/Berlin}]' >>$config
    systemctl reload micro-seq
    timeout 60 sh -c 'until journalctl -u micro-seq | grep reloaded; do sleep 1; done'
    expect "reload takes a new series" E-001 "$(draw series=edited)"

    echo 'mistake: true' >>$config
    systemctl reload micro-seq || outcome=refused
    sed -i '/^mistake/d' $config
    expect "reload fails on a bad file" refused $outcome
    expect "and the server stays" "$before" "$(server_pid)"
}

# check_upgrade COMMAND...
check_upgrade() {
    local before
    before=$(server_pid)
    "$@"
    expect "the upgrade restarts the server" 1 $(($(server_pid) != before))
    expect "configuration and counters survive it" E-002 "$(draw series=edited)"
    check_permissions
}

check_stopped() {
    expect "removal stops the server" 0 "$(server_pid)"
}
