# shellcheck shell=bash
# Sourced by scripts that want a cluster of their own.

scratch=$(mktemp -d "${TMPDIR:-/tmp}/unstick.XXXXXX")
control_plane=

clean_up() {
    trap '' INT TERM HUP PIPE
    if [ -n "$control_plane" ]; then
        kill "$control_plane" 2>/dev/null || true
        wait "$control_plane" 2>/dev/null || true
    fi
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM HUP PIPE

# enter_cluster [CONTROL_PLANE_OPTION...]: starts a control plane, and points kubectl and the plugin at it.
# From here on the home folder is in $scratch, so nothing of the user's is read or written.
enter_cluster() {
    local lab assets word
    lab=$(dirname "${BASH_SOURCE[0]}")
    assets=$("$lab/assets.sh")
    mkfifo "$scratch/keep-alive" "$scratch/ready"
    # In a process group of its own, where a Ctrl-C that is meant for the plugin does not reach it.
    set -m
    "$lab/control-plane.sh" "$@" --remove "$scratch/cluster" <"$scratch/keep-alive" >"$scratch/ready" &
    control_plane=$!
    set +m
    exec 9>"$scratch/keep-alive"
    read -r word _ <"$scratch/ready" && [ "$word" = ready ] || exit 1

    mkdir -p "$scratch/bin" "$scratch/home"
    ln -s "$assets/kubectl" "$scratch/bin/kubectl"
    export PATH="$scratch/bin:$PATH" HOME="$scratch/home" KUBECONFIG="$scratch/cluster/admin.kubeconfig"
    export XDG_STATE_HOME="$scratch/home/state" XDG_CONFIG_HOME="$scratch/home/config"
    unset XDG_CACHE_HOME KUBECACHEDIR KUBERC
}
