#!/usr/bin/env bash
# Runs etcd, kube-apiserver and kube-controller-manager on free loopback ports.
#
#   control-plane.sh [--controllers LIST | --no-controller-manager] [--remove] FOLDER [-- APISERVER_FLAG...]
#
# Prints "ready URL" and then runs until its stdin closes or it gets a signal, so a caller that holds the other end
# of a pipe leaves nothing running however it dies. --remove deletes FOLDER, which must start empty, at the end.
#
# In FOLDER:
#   admin.kubeconfig     system:masters, not audited: for set-up
#   plugin.kubeconfig    system:masters
#   limited.kubeconfig   no rights
#   tokens.csv           these users, and the pools plugin-N and limited-N
#   ca.crt               verifies the server
#   client-ca.{crt,key}  signs client certificates that the server accepts
#   audit.log            every request that is not admin's or a system component's
set -euo pipefail

pool_size=2000
startup_seconds=180

die() {
    echo "error: $*" >&2
    exit 1
}

controllers='*' remove=false dir=
while [ $# -gt 0 ]; do
    case $1 in
    --controllers) controllers=${2:?--controllers needs a list} && shift ;;
    --no-controller-manager) controllers= ;;
    --remove) remove=true ;;
    --) shift && break ;;
    -*) die "unknown option $1" ;;
    *) dir=$1 ;;
    esac
    shift
done
[ -n "$dir" ] || die "usage: control-plane.sh [--controllers LIST | --no-controller-manager] [--remove] FOLDER"
mkdir -p "$dir"
dir=$(cd "$dir" >/dev/null && pwd)
[ -z "$(ls -A "$dir")" ] || die "$dir is not empty"

servers='' watcher=''

# Nothing here is worth a graceful shutdown, which takes the API server many seconds.
stop_servers() {
    local pid
    for pid in $servers; do
        kill -KILL "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    servers=
}

finish() {
    trap '' INT TERM HUP PIPE
    stop_servers 2>/dev/null
    if [ -n "$watcher" ]; then kill "$watcher" 2>/dev/null || true; fi
    if $remove; then rm -rf "$dir"; fi
}
trap finish EXIT
trap 'exit 0' INT TERM HUP PIPE

for tool in curl openssl; do command -v $tool >/dev/null || die "$tool is needed"; done
bin=$("$(dirname "$0")/assets.sh" </dev/null)

(
    while read -r _; do :; done
    kill -TERM $$
) <&0 >/dev/null 2>&1 &
watcher=$!

write_credentials() {
    secret=$(openssl rand -hex 12)
    awk -v secret="$secret" -v pool="$pool_size" '
        function user(name, group) { print name "-" secret "," name "," name group }
        BEGIN {
            masters = ",system:masters"
            user("admin", masters); user("plugin", masters); user("limited")
            user("system:kube-controller-manager")
            for (i = 0; i < pool; i++) { user("plugin-" i, masters); user("limited-" i) }
        }' >"$dir/tokens.csv"
    printf '%s\n' '[req]' 'distinguished_name=name' 'x509_extensions=ca' '[name]' \
        '[ca]' 'basicConstraints=critical,CA:TRUE' 'keyUsage=keyCertSign,digitalSignature' >"$dir/openssl.cnf"
    {
        openssl genrsa -out "$dir/service-account.key" 2048 &&
            openssl req -x509 -config "$dir/openssl.cnf" -newkey rsa:2048 -nodes -days 30 -subj /CN=lab-client-ca \
                -keyout "$dir/client-ca.key" -out "$dir/client-ca.crt"
    } >"$dir/openssl.log" 2>&1 || die "openssl failed: $(cat "$dir/openssl.log")"
}

# Writes carry their body, because that is where a DELETE says that it is a dry run.
write_audit_policy() {
    cat >"$dir/audit-policy.yaml" <<YAML
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: None
    users: [admin, "system:apiserver", "system:kube-controller-manager"]
  - level: None
    userGroups: ["system:serviceaccounts:kube-system", "system:nodes"]
  - level: Request
    verbs: [create, update, patch, delete, deletecollection]
  - level: Metadata
YAML
}

# write_kubeconfig FILE_STEM USER
write_kubeconfig() {
    cat >"$dir/$1.kubeconfig" <<YAML
apiVersion: v1
kind: Config
current-context: lab
clusters:
  - name: lab
    cluster:
      server: $url
      certificate-authority-data: $(openssl base64 -A <"$dir/ca.crt")
contexts:
  - name: lab
    context: {cluster: lab, user: $1}
users:
  - name: $1
    user: {token: "$2-$secret"}
YAML
}

# Below the ephemeral range, so that no outgoing connection takes the port before the server does.
free_port() {
    local port
    while :; do
        port=$((15000 + 0x$(openssl rand -hex 2) % 17000))
        (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null || break
    done
    echo $port
}

start() {
    local name=$1
    shift
    "$bin/$name" "$@" </dev/null >"$dir/$name.log" 2>&1 &
    servers="$! $servers"
}

all_alive() {
    local pid
    for pid in $servers; do kill -0 "$pid" 2>/dev/null || return 1; done
}

# Polls a command. Fails when a server has died or time is up.
wait_for() {
    local deadline=$((SECONDS + startup_seconds))
    until "$@" >/dev/null 2>&1; do
        if ! all_alive || [ $SECONDS -ge $deadline ]; then return 1; fi
        sleep 0.2
    done
    all_alive
}

probe() { curl -q -fs --noproxy '*' --max-time 5 "$@"; }
api() { probe --cacert "$dir/certs/apiserver.crt" -H "Authorization: Bearer admin-$secret" "$url$1"; }

start_etcd() {
    local peer_url
    etcd_url=http://127.0.0.1:$(free_port)
    peer_url=http://127.0.0.1:$(free_port)
    rm -rf "$dir/etcd"
    start etcd --data-dir "$dir/etcd" --unsafe-no-fsync --heartbeat-interval 20 --election-timeout 200 \
        --listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
        --listen-peer-urls "$peer_url" --initial-advertise-peer-urls "$peer_url" --initial-cluster "default=$peer_url"
    wait_for probe "$etcd_url/health"
}

# The Service range is on loopback, so that calls to webhooks and APIServices never leave the machine.
start_apiserver() {
    local port
    port=$(free_port)
    url=https://127.0.0.1:$port
    start kube-apiserver --etcd-servers "$etcd_url" --etcd-prefix "/$secret" --cert-dir "$dir/certs" \
        --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
        --endpoint-reconciler-type none --service-cluster-ip-range 127.77.0.0/16 \
        --service-account-issuer https://kubernetes.default.svc \
        --service-account-key-file "$dir/service-account.key" \
        --service-account-signing-key-file "$dir/service-account.key" \
        --token-auth-file "$dir/tokens.csv" --client-ca-file "$dir/client-ca.crt" --authorization-mode RBAC \
        --disable-admission-plugins ServiceAccount --allow-privileged --enable-priority-and-fairness=false \
        --kubelet-preferred-address-types InternalIP \
        --audit-policy-file "$dir/audit-policy.yaml" --audit-log-path "$dir/audit.log" --audit-log-mode blocking \
        --audit-log-maxsize 10000 "$@"
    wait_for api /readyz && wait_for api /api/v1/namespaces/default
}

controllers_started() {
    case $controllers in
    *-serviceaccount*) ;;
    \**) api /api/v1/namespaces/default/serviceaccounts/default || return 1 ;;
    esac
    api /api/v1/namespaces/kube-system/serviceaccounts | grep '"uid"'
}

# The lease is long because a controller manager that misses a renewal on a busy machine exits.
start_controller_manager() {
    write_kubeconfig controller-manager system:kube-controller-manager
    start kube-controller-manager --kubeconfig "$dir/controller-manager.kubeconfig" --secure-port 0 \
        --controllers "$controllers" --use-service-account-credentials \
        --service-account-private-key-file "$dir/service-account.key" --root-ca-file "$dir/ca.crt" \
        --kube-api-qps 1000 --kube-api-burst 2000 --flex-volume-plugin-dir "$dir/flex-volumes" \
        --leader-elect-lease-duration 120s --leader-elect-renew-deadline 100s
    wait_for controllers_started
}

die_with_logs() {
    tail -n 15 "$dir"/etcd.log "$dir"/kube-*.log >&2 || true
    die "$1"
}

write_credentials
write_audit_policy
attempt=1
until start_etcd && start_apiserver "$@"; do
    stop_servers
    if [ $attempt -ge 5 ] || ! grep -qs 'address already in use' "$dir/etcd.log" "$dir/kube-apiserver.log"; then
        die_with_logs "the control plane did not start"
    fi
    attempt=$((attempt + 1))
done
cp "$dir/certs/apiserver.crt" "$dir/ca.crt"
for user in admin plugin limited; do write_kubeconfig $user $user; done
if [ -n "$controllers" ]; then start_controller_manager || die_with_logs "the controller manager did not start"; fi

echo "ready $url"
wait "$watcher" || true
