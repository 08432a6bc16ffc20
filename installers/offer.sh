# shellcheck shell=bash
# Offers what a host that restricts user namespaces needs. Source it.

# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

setting_is() {
    [[ $(cat "/proc/sys/$1" 2>/dev/null) == "$2" ]]
}

# offer PART REASON: runs system.sh only after a yes on a terminal.
offer() {
    local answer
    say "$2"
    if [[ -t 0 ]] && read -rp "Run \`sudo installers/system.sh $1\` now? [y/N] " answer && [[ $answer == [yY]* ]]; then
        as_root "$checkout/installers/system.sh" "$1"
    else
        say "Nothing was installed. To do it later: sudo $checkout/installers/system.sh $1"
        return 1
    fi
}

# Fails if no sandbox can start as things stand.
offer_system_setup() {
    ((EUID != 0)) || return 0
    local installed='' socket=/run/paddock-helper.sock
    [[ ! -S $socket ]] || installed=service
    [[ ! -e /etc/apparmor.d/paddock-helper ]] || installed=apparmor

    if setting_is kernel/unprivileged_userns_clone 0 && [[ ! -w $socket ]]; then
        if [[ ! -S $socket || " $(id --name --groups "$(id --name --user)") " != *" paddock "* ]]; then
            offer service "This host forbids unprivileged user namespaces, so Paddock needs its system service." ||
                return 1
        fi
        say "Log in again, so that you are in the group paddock, and then run this again"
        return 1
    elif setting_is kernel/apparmor_restrict_unprivileged_userns 1 && [[ -z $installed ]]; then
        offer apparmor "AppArmor restricts user namespaces on this host, so Paddock needs its profile."
    elif [[ -n $installed ]] && ! cmp -s {"$checkout/build/bin",/usr/local/libexec/paddock}/paddock-helper; then
        offer "$installed" "The installed copy of paddock-helper is not the one that was just built." || true
    fi
}
