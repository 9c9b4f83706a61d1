# Sourced by the other scripts: moves to the project's root and installs what is missing.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
caller_dir=$PWD
cd "$root"
target_dir=${CARGO_TARGET_DIR:-$root/target}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing. Elsewhere it only names them.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so these are assumed to be installed: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# What building and drawing into a window need. Debian's own Rust is too old, so that comes from rustup.
need_basics() {
    need_packages gcc libc6-dev libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! command -v cargo >/dev/null; then
        echo "Installing Rust with rustup" >&2
        need_packages curl ca-certificates
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
}

# Debian's libshaderc_combined.a lacks the libraries that it calls, so this makes one that has them.
need_shaderc() {
    [ -z "${SHADERC_LIB_DIR:-}${VULKAN_SDK:-}" ] || return 0
    need_packages g++ libshaderc-dev glslang-dev spirv-tools
    command -v dpkg-query >/dev/null || return 0
    export SHADERC_LIB_DIR=$target_dir/shaderc
    local combined=$SHADERC_LIB_DIR/libshaderc_combined.a system name
    [ ! -f "$combined" ] || return 0
    system=/usr/lib/$(gcc -print-multiarch)
    mkdir -p "$SHADERC_LIB_DIR"
    {
        echo "create combined.tmp"
        for name in shaderc_combined glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen SPIRV \
            SPIRV-Tools-opt SPIRV-Tools; do
            [ ! -f "$system/lib$name.a" ] || echo "addlib $system/lib$name.a"
        done
        echo save
    } | (cd "$SHADERC_LIB_DIR" && ar -M && mv combined.tmp "$combined")
}
