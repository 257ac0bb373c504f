#!/usr/bin/env bash
# node.sh NAME NUMBER KUBECONFIG: a kubelet and its containerd, with the one image lab.test/busybox:1.
# Prints "ready". A line on stdin kills the kubelet alone; the end of stdin stops everything.
# It must be process 1 of new mount and PID namespaces, inside the network namespace of tests/kubelet/run.
set -euo pipefail

name=$1 number=$2 kubeconfig=$3
runtime=${UNSTICK_CONTAINER_RUNTIME:?these tests are started by tests/kubelet/run}
[ $$ = 1 ] || { echo "error: node.sh mounts over system folders, so it needs namespaces of its own" >&2 && exit 1; }
export PATH="$runtime/usr/bin:$runtime/usr/sbin:$PATH" CONTAINERD_NAMESPACE=k8s.io
dir=/run/node address=192.0.2.$number image=lab.test/busybox:1

isolate() {
    local setting file
    mount -t tmpfs tmpfs /run
    mount -t tmpfs tmpfs /var/log
    mkdir -p $dir/{kubelet,cni,upper,work}
    # The kubelet writes to /var/lib/kubelet whatever its root folder is.
    mount -t overlay overlay -o lowerdir=/var/lib,upperdir=$dir/upper,workdir=$dir/work /var/lib
    # It also sets these for the whole machine, unless they already seem to be set.
    for setting in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1 vm/panic_on_oom=0 \
        kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        file=$(mktemp -p $dir)
        echo "${setting#*=}" >"$file"
        if [ -e "/proc/sys/${setting%=*}" ]; then mount --bind "$file" "/proc/sys/${setting%=*}"; fi
    done
    # A node's address may not be in 127.0.0.0/8.
    ip address add "$address/32" dev lo
}

start_containerd() {
    cat >$dir/containerd.toml <<TOML
version = 2
root = "$dir/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "$dir/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$image"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
containerd.snapshotter = "native"
cni.conf_dir = "$dir/cni"
TOML
    # Pods use the host network, but a node is only Ready with some network configured.
    echo '{"cniVersion": "0.3.1", "name": "lo", "plugins": [{"type": "loopback"}]}' >$dir/cni/lo.conflist
    containerd --config $dir/containerd.toml </dev/null >&2 &
    until [ -S /run/containerd/containerd.sock ]; do kill -0 $! && sleep 0.1 || exit 1; done
}

import_image() (
    mkdir -p $dir/image/root/bin
    cd $dir/image
    cp "$(find "$runtime/" -type f -path '*/bin/busybox')" root/bin
    for applet in sh sleep; do ln -s busybox root/bin/$applet; done
    tar -cf layer.tar -C root bin
    cat >config.json <<JSON
{"os": "linux", "architecture": "$(dpkg --print-architecture)",
 "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "86400"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <layer.tar | cut -c 1-64)"]}}
JSON
    echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$image\"], \"Layers\": [\"layer.tar\"]}]" >manifest.json
    tar -c manifest.json config.json layer.tar | ctr images import --snapshotter native - >&2
)

start_kubelet() {
    cat >$dir/kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: $address
healthzPort: 0
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: $dir/volume-plugins
evictionHard: {memory.available: 1Mi}
YAML
    "$KUBEBUILDER_ASSETS/kubelet" --config $dir/kubelet.yaml --kubeconfig "$kubeconfig" --root-dir $dir/kubelet \
        --cert-dir $dir/certs --hostname-override "$name" --node-ip "$address" \
        --container-runtime-endpoint unix:///run/containerd/containerd.sock </dev/null >&2 &
    kubelet=$!
}

isolate
start_containerd
import_image
start_kubelet
echo ready

read -r _ || true
kill -KILL "$kubelet" || true
while read -r _; do :; done
# The containers would die with this process, but their cgroups would stay. containerd may win the race to delete one.
ctr tasks list --quiet | xargs -r ctr tasks delete --force >&2 || true
