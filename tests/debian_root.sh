# shellcheck shell=bash
# Makes Debian roots with mmdebstrap, for tests/fresh and tests/vm. Source it after installers/common.sh.

# debian_root SUITE TARGET [MMDEBSTRAP OPTION...]: uses this machine's Debian mirror and proxy settings.
# Without such a mirror, mmdebstrap uses its own.
debian_root() {
    local suite=$1 target=$2 sources settings
    shift 2
    # shellcheck disable=SC2016 # apt expands these.
    mapfile -t sources < <(apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' \
        'Identifier: Packages' 'Origin: Debian' 'Component: main' |
        sed -En "s/ bookworm(|-updates|-security) main$/ $suite\\1 main/p" | sort -u)
    mapfile -t settings < <(apt-config dump | sed -En 's/^Acquire::https?::.*/--aptopt=&/p')
    mmdebstrap --mode=root --quiet "${settings[@]}" "$@" "$suite" "$target" "${sources[@]}"
}
