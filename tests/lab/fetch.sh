# shellcheck shell=bash
# Sourced. Installs tools into the user's cache folder, from conda-forge or from checksummed downloads.

cache=${UNSTICK_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/kubectl-unstick-lab}

die() {
    echo "error: $*" >&2
    exit 1
}

# cached NAME INSTALLER [ARG...]: fills $cache/NAME by running `INSTALLER FOLDER ARG...`, unless it is there.
# A link publishes the finished folder in one step, so no run ever sees a half-filled one. A rename would not do:
# conda writes the folder's path into what it installs.
cached() (
    name=$1 installer=$2
    shift 2
    if [ ! -d "$cache/$name" ]; then
        mkdir -p "$cache"
        staging=$(mktemp -d "$cache/$name.XXXXXX")
        trap '[ "$(readlink "$cache/$name")" = "$staging/root" ] || rm -rf "$staging"' EXIT
        trap 'exit 130' INT TERM HUP
        echo "Installing $name into $cache" >&2
        "$installer" "$staging/root" "$@" >&2
        if [ -L "$cache/$name" ] && [ ! -d "$cache/$name" ]; then rm -f "$cache/$name"; fi
        ln -sn "$staging/root" "$cache/$name" 2>/dev/null || [ -d "$cache/$name" ] || die "cannot create $cache/$name"
    fi
)

# from_conda FOLDER PACKAGE...: fails if there is no conda client, or if it cannot install the packages.
from_conda() {
    local folder=$1 client
    shift
    [ "${UNSTICK_ASSETS_FROM:-conda}" = conda ] || return 1
    for client in micromamba mamba conda; do
        command -v "$client" >/dev/null || continue
        "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" </dev/null &&
            return
        echo "$client could not install $*" >&2
        rm -rf "$folder"
    done
    return 1
}

# from_debian FOLDER SUITE PACKAGE: unpacks a package of any Debian release, from this machine's mirror.
# apt's own state stays as it is. Fails on other systems.
from_debian() (
    folder=$1 suite=$2 package=$3 keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    [ -f $keyring ] || return 1
    # shellcheck disable=SC2016 # apt fills it in
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
    mkdir -p "$folder/lists/partial" && cd "$folder" || return 1
    echo "deb [signed-by=$keyring] $mirror $suite main" >sources.list
    options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
        -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
    apt-get "${options[@]}" update && apt-get "${options[@]}" download "$package" && dpkg-deb -x "$package"_*.deb .
)

sha256_of() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# download URL CHECKSUMS_URL FILE. The checksum file holds one bare digest, or a digest and a name on each line.
download() {
    local url=$1 checksums=$2 file=$3 expected actual
    command -v curl >/dev/null || die "curl is needed to download $url"
    curl -fsSL --retry 2 --connect-timeout 20 -o "$file.sums" "$checksums" || die "cannot download $checksums"
    curl -fsSL --retry 2 --connect-timeout 20 -o "$file" "$url" || die "cannot download $url"
    # PowerShell's list is UTF-16 in some releases; keeping only printable ASCII reads either encoding.
    expected=$(LC_ALL=C tr -cd '\n -~' <"$file.sums" | LC_ALL=C tr 'A-F*' 'a-f ' |
        awk -v name="${url##*/}" '!found && (NF == 1 || tolower($2) == tolower(name)) { print $1; found = 1 }')
    rm "$file.sums"
    [ -n "$expected" ] || die "$checksums has no checksum for ${url##*/}"
    actual=$(sha256_of "$file")
    [ "$actual" = "$expected" ] || die "checksum mismatch for $url: expected $expected, got $actual"
}

go_arch() {
    case $(uname -m) in
    x86_64 | amd64) echo amd64 ;;
    aarch64 | arm64) echo arm64 ;;
    *) die "no downloads are known for $(uname -m)" ;;
    esac
}

# apt_install PACKAGE...: installs those of these Debian packages that are missing.
apt_install() {
    local package missing='' sudo=
    command -v dpkg-query >/dev/null || die "this needs Debian's packages $*"
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    [ "$(id -u)" = 0 ] || sudo=sudo
    echo "Installing$missing" >&2
    $sudo apt-get update -qq
    # shellcheck disable=SC2086 # one word for each package
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}
