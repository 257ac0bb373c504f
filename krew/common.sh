# shellcheck shell=bash
# Sourced by the packaging scripts.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." >/dev/null && pwd)

die() {
    echo "error: $*" >&2
    exit 1
}

plugin_version() {
    awk '$1 == "version:" { print $2 }' "$repository/plugin.yaml"
}
