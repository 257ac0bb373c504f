#!/usr/bin/env bash
# Writes FOLDER/plugins/unstick.yaml and FOLDER/SHA256SUMS for the archives in FOLDER.
# Platforms of plugin.yaml that have no archive there are left out.
set -euo pipefail
# shellcheck source=krew/common.sh
. "$(dirname "$0")/common.sh"

folder=${1:?usage: krew/manifest.sh FOLDER [BASE_URL]}
base_url=${2:-}
case $base_url in
*[\"\\[:space:]]*) die "the base URL has a quote, a backslash or a space: $base_url" ;;
http://?* | https://?*) ;;
'') base_url='<BASE_URL>' ;;
*) die "the base URL must start with https:// or http://" ;;
esac
version=$(plugin_version)

cd "$folder" >/dev/null
set -- kubectl-unstick-"$version"-*.tar.gz
[ -f "$1" ] || die "$folder has no archive of $version"
if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi | sed 's/ \*/  /' >SHA256SUMS

mkdir -p plugins
awk -v base_url="${base_url%/}" -v version="$version" '
    # Not sub(), which would give a meaning to an ampersand in the URL.
    function fill(text, placeholder, value,    at) {
        at = index(text, placeholder)
        return at ? substr(text, 1, at - 1) value substr(text, at + length(placeholder)) : text
    }
    function print_platform(    archive) {
        platform = fill(platform, "<VERSION>", version)
        for (archive in sums)
            if (index(platform, "/" archive "\""))
                printf "%s", fill(fill(platform, "<SHA256>", sums[archive]), "<BASE_URL>", base_url)
        platform = ""
    }
    NR == FNR { sums[$2] = $1; next }
    /^#/ { next }
    /^    - selector:/ { print_platform(); platform = $0 "\n"; next }
    platform != "" && /^      / { platform = platform $0 "\n"; next }
    { print_platform(); print }
    END { print_platform() }
' SHA256SUMS "$repository/plugin.yaml" >plugins/unstick.yaml
