#!/usr/bin/env bash
# Prints the folder that holds a set of tools, installing them on first use.
#
#   assets.sh [kubernetes]   etcd, kube-apiserver, kube-controller-manager and kubectl
#   assets.sh pwsh           PowerShell
#   assets.sh helm3|helm4    Helm
#   assets.sh linters        actionlint and shellcheck
#
# docs/testing.md lists the settings.
set -euo pipefail
# shellcheck source=tests/lab/fetch.sh
. "$(dirname "$0")/fetch.sh"

kubernetes_url=${UNSTICK_K8S_URL:-https://dl.k8s.io/release}
etcd_url=${UNSTICK_ETCD_URL:-https://github.com/etcd-io/etcd/releases/download}
pwsh_url=${UNSTICK_PWSH_URL:-https://github.com/PowerShell/PowerShell/releases/download}
# conda-forge's etcd is older than the first release that supports arm64.
conda_etcd_version=3.4.16
etcd_version=3.5.21
pwsh_version=7.6.6
helm3_version=3.19.0
helm4_version=4.2.0
actionlint_version=1.7.12
shellcheck_version=0.11.0

# From 1.31, the API server answers lists from its watch cache, as in real clusters, only if etcd is 3.5.13 or later.
update_etcd() {
    if from_debian "$1/debian" trixie etcd-server && "$1/debian/usr/bin/etcd" --version >/dev/null; then
        mv -f "$1/debian/usr/bin/etcd" "$1/bin/etcd"
    else
        echo "Keeping etcd $conda_etcd_version, on which lists are slower" >&2
    fi
    rm -rf "$1/debian"
}

install_kubernetes() {
    local folder=$1 version=$2 arch binary url release
    if from_conda "$folder" "kubernetes-server=$version" "kubernetes-client=$version" "etcd=$conda_etcd_version"; then
        case $version in 1.34.*) update_etcd "$folder" ;; esac
        return
    fi
    [ "$(uname -s)" = Linux ] ||
        die "Kubernetes publishes its servers for Linux only. Install micromamba, or set KUBEBUILDER_ASSETS."
    arch=$(go_arch)
    mkdir -p "$folder/bin"
    for binary in kube-apiserver kube-controller-manager kubectl; do
        url=$kubernetes_url/v$version/bin/linux/$arch/$binary
        download "$url" "$url.sha256" "$folder/bin/$binary"
    done
    release=etcd-v$etcd_version-linux-$arch
    download "$etcd_url/v$etcd_version/$release.tar.gz" "$etcd_url/v$etcd_version/SHA256SUMS" "$folder/etcd.tar.gz"
    tar -xzf "$folder/etcd.tar.gz" -C "$folder/bin" --no-same-owner --strip-components 1 "$release/etcd"
    rm "$folder/etcd.tar.gz"
    chmod +x "$folder"/bin/*
}

install_pwsh() {
    local folder=$1 os=linux arch
    from_conda "$folder" "powershell=$pwsh_version" && return
    if [ "$(uname -s)" = Darwin ]; then os=osx; fi
    arch=$(go_arch)
    mkdir -p "$folder/bin"
    download "$pwsh_url/v$pwsh_version/powershell-$pwsh_version-$os-${arch/amd64/x64}.tar.gz" \
        "$pwsh_url/v$pwsh_version/hashes.sha256" "$folder/pwsh.tar.gz"
    tar -xzf "$folder/pwsh.tar.gz" -C "$folder/bin" --no-same-owner
    rm "$folder/pwsh.tar.gz"
    chmod +x "$folder/bin/pwsh"
}

install_helm() {
    from_conda "$1" "kubernetes-helm=$2" || die "Helm needs micromamba, mamba or conda"
}

install_linters() {
    from_conda "$1" "actionlint=$actionlint_version" "shellcheck=$shellcheck_version" ||
        die "the linters need micromamba, mamba or conda"
}

helm() {
    cached "helm-$1" install_helm "$1"
    echo "$cache/helm-$1/bin"
}

kubernetes() {
    local version binary
    if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
        for binary in etcd kube-apiserver kube-controller-manager kubectl; do
            [ -x "$KUBEBUILDER_ASSETS/$binary" ] ||
                die "KUBEBUILDER_ASSETS ($KUBEBUILDER_ASSETS) has no $binary. Add it, or unset the variable."
        done
        (cd "$KUBEBUILDER_ASSETS" >/dev/null && pwd)
        return
    fi
    case ${UNSTICK_K8S_VERSION:-1.34} in
    1.25) version=1.25.3 ;;
    1.30) version=1.30.3 ;;
    1.34) version=1.34.3 ;;
    *) die "UNSTICK_K8S_VERSION must be 1.25, 1.30 or 1.34. For another version, set KUBEBUILDER_ASSETS." ;;
    esac
    cached "kubernetes-$version" install_kubernetes "$version"
    echo "$cache/kubernetes-$version/bin"
}

case ${1:-kubernetes} in
kubernetes) kubernetes ;;
pwsh)
    cached "pwsh-$pwsh_version" install_pwsh
    echo "$cache/pwsh-$pwsh_version/bin"
    ;;
helm3) helm "$helm3_version" ;;
helm4) helm "$helm4_version" ;;
linters)
    cached "linters-$actionlint_version-$shellcheck_version" install_linters
    echo "$cache/linters-$actionlint_version-$shellcheck_version/bin"
    ;;
*) die "usage: assets.sh [kubernetes|pwsh|helm3|helm4|linters]" ;;
esac
