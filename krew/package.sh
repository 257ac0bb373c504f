#!/usr/bin/env bash
# Builds the archive for one target, and the krew manifest for all the archives in the output folder.
set -euo pipefail
# shellcheck source=krew/common.sh
. "$(dirname "$0")/common.sh"

usage="usage: krew/package.sh [--target TRIPLE] [--binary FILE] [--base-url URL] [--out FOLDER]
  --target    a Rust target for Linux, macOS or Windows on x86_64 or aarch64 (default: this machine's)
  --binary    pack this file, and build nothing
  --base-url  where the archives will be served (not needed for krew's --archive)
  --out       default: dist in the checkout"

target='' binary='' base_url='' out=$repository/dist
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --target) target=${2:?$usage} ;;
    --binary) binary=${2:?$usage} ;;
    --base-url) base_url=${2:?$usage} ;;
    --out) out=${2:?$usage} ;;
    *) die "unknown argument $1"$'\n'"$usage" ;;
    esac
    shift 2
done
[ -n "$target" ] || target=$(rustc -vV | sed -n 's/^host: //p')

case $target in
x86_64-*) arch=amd64 ;;
aarch64-*) arch=arm64 ;;
*) die "plugin.yaml has no platform for $target" ;;
esac
name=kubectl-unstick
case $target in
*-unknown-linux-*) os=linux ;;
*-apple-darwin) os=darwin ;;
*-pc-windows-*) os=windows name=$name.exe ;;
*) die "plugin.yaml has no platform for $target" ;;
esac

if [ -z "$binary" ]; then
    target_dir=${CARGO_TARGET_DIR:-$repository/target}
    cargo build --manifest-path "$repository/Cargo.toml" --release --locked --target "$target" --target-dir "$target_dir"
    binary=$target_dir/$target/release/$name
fi
[ -f "$binary" ] || die "$binary is not a file"

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
install -m 755 "$binary" "$staging/$name"
install -m 644 "$repository/LICENSE" "$staging/LICENSE"
mkdir -p "$out"
archive=$out/kubectl-unstick-$(plugin_version)-$os-$arch.tar.gz
# COPYFILE_DISABLE keeps macOS from adding ._ files. Through stdout, because GNU tar takes C:/ for a remote host.
(cd "$staging" && COPYFILE_DISABLE=1 tar --format ustar -czf - "$name" LICENSE) >"$staging/archive"
mv "$staging/archive" "$archive"

"$repository/krew/manifest.sh" "$out" "$base_url"
printf 'To install it:\n  kubectl krew install --manifest=%q --archive=%q\n' "$out/plugins/unstick.yaml" "$archive"
