# shellcheck shell=bash
# What the scripts that install, build and test have in common. Source it.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

say() {
    printf '==> %s\n' "$*"
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# packages_of GROUP...: their packages in dependencies.txt, one a line.
packages_of() {
    local group package _
    while read -r group package _; do
        if [[ -n $package && " $* " == *" $group "* ]]; then
            echo "$package"
        fi
    done <"$checkout/installers/dependencies.txt" | sort -u
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

# install_packages PACKAGE...: leaves apt alone when all are there.
install_packages() {
    [[ -z ${PADDOCK_NO_INSTALL:-} ]] || return 0
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        die "this system has no apt; install its counterparts of these Debian packages, then run this again" \
            "with PADDOCK_NO_INSTALL=1: $*"
    fi
    local package installed missing=()
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
    for package; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
    fi
    say "Installing missing packages: ${missing[*]}"
    # One broken third-party source fails the update, but seldom the installation.
    as_root apt-get -qq update || say "apt-get update failed; trying with the lists that are there"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -q install --yes --no-install-recommends --no-remove "${missing[@]}" </dev/null ||
        die "the packages could not be installed; Paddock needs Debian 12, Ubuntu 24.04 or later, and root or sudo"
}

install_groups() {
    local packages
    mapfile -t packages < <(packages_of "$@")
    install_packages "${packages[@]}"
}

# leave_sudo SCRIPT ARGUMENT...: under sudo, goes on in SCRIPT as the user who called sudo, so that the
# build folder and the sandboxes are theirs. In a checkout that they cannot write, root stays root.
leave_sudo() {
    ((EUID == 0 && ${SUDO_UID:-0} != 0)) || return 0
    local name gid home shell _ folder=$checkout runtime=/run/user/$SUDO_UID
    IFS=: read -r name _ _ gid _ home shell < <(getent passwd "$SUDO_UID") || return 0
    local as_user=(setpriv --reuid "$SUDO_UID" --regid "$gid" --init-groups)
    [[ ! -d $checkout/build ]] || folder=$checkout/build
    if ! "${as_user[@]}" test -w "$folder"; then
        say "$name cannot write to $folder, so this goes on as root"
        return 0
    fi
    export HOME=$home USER=$name LOGNAME=$name SHELL=$shell
    # sudo drops these; they lead to the user's systemd and desktop.
    [[ ! -d $runtime ]] || export XDG_RUNTIME_DIR=$runtime
    [[ ! -S $runtime/bus ]] || export DBUS_SESSION_BUS_ADDRESS=unix:path=$runtime/bus
    unset "${!SUDO_@}" MAIL
    exec "${as_user[@]}" bash "$@"
}

# How many compilers fit: one a core, and one for each 1.5 GiB that the machine and this cgroup leave.
job_count() {
    if [[ -n ${PADDOCK_JOBS:-} ]]; then
        echo "$PADDOCK_JOBS"
        return
    fi
    local name kib _ file limit cores jobs
    while read -r name kib _ && [[ $name != MemAvailable: ]]; do :; done </proc/meminfo
    for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
        limit=$(cat "$file" 2>/dev/null) || continue
        if [[ $limit != max ]] && ((limit / 1024 < kib)); then
            kib=$((limit / 1024))
        fi
    done
    cores=$(nproc)
    jobs=$((kib / (1536 * 1024)))
    echo $((jobs < 1 ? 1 : jobs > cores ? cores : jobs))
}

# configure_release OPTION...: shows CMake's output only when it fails.
# shellcheck disable=SC2120 # tests/run.sh gives options.
configure_release() {
    local output
    if ! output=$(cd "$checkout" && cmake --preset release "-DPADDOCK_WERROR=${PADDOCK_WERROR:-OFF}" "$@" 2>&1); then
        printf '%s\n' "$output" >&2
        die "CMake could not configure the build; if the checkout was moved, remove $checkout/build"
    fi
}

# build_release TARGET...
build_release() {
    local jobs
    jobs=$(job_count)
    say "Building with $jobs job(s); the first build takes several minutes"
    cmake --build "$checkout/build" --parallel "$jobs" --target "$@"
}

# build_programs: what a user needs, into build/bin.
build_programs() {
    configure_release
    build_release apps
}
