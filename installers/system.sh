#!/bin/bash
# Installs or removes what Paddock needs on a host that restricts user namespaces.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

usage="usage: sudo installers/system.sh service | apparmor | remove
  service   the system service, for hosts that forbid user namespaces or delegate no cgroups;
            whoever called sudo joins the group paddock
  apparmor  the AppArmor profile, for Ubuntu 24.04 and later
  remove    both; sandboxes that run through the service end, and their workspaces stay
With DESTDIR set, it only places or removes files, beneath that folder."

destination=${DESTDIR:-}
helper=/usr/local/libexec/paddock/paddock-helper
units=/etc/systemd/system
profile=/etc/apparmor.d/paddock-helper
PATH=$PATH:/usr/sbin:/sbin
umask 022

is_live() {
    [[ -z $destination ]]
}

# Whoever can replace the helper gets what it is granted, so every folder above it must be root's alone.
require_root_only() {
    local path owner mode
    path=$(realpath --canonicalize-missing "$1")
    [[ $path == "$1" ]] || die "$1 leads through a link to $path, where the profile and the service do not look"
    while [[ -n $path ]]; do
        if [[ -e $path ]]; then
            read -r owner mode < <(stat --format '%u %a' "$path")
            ((owner == 0 && (8#$mode & 8#022) == 0)) ||
                die "others than root can write to $path; run: chown root: $path && chmod go-w $path"
        fi
        path=${path%/*}
    done
}

# A copy, since the user can write to the checkout. Renaming it into place leaves running helpers alone.
install_helper() {
    local built=$checkout/build/bin/paddock-helper
    # `cmake --install` puts this script's folder among the programs.
    [[ ! -x $checkout/paddock-helper ]] || built=$checkout/paddock-helper
    [[ -x $built ]] || die "$built is missing; build it with installers/run.sh"
    ! is_live || require_root_only "${helper%/*}"
    install -D --mode 755 "$built" "$destination$helper.new"
    mv --force "$destination$helper.new" "$destination$helper"
    say "Copied the helper to $destination$helper"
}

install_service() {
    if is_live && [[ ! -d /run/systemd/system ]]; then
        die "the service needs systemd, which does not run here"
    fi
    install_helper
    install -D --mode 644 --target-directory "$destination$units" "$checkout"/installers/systemd/*
    is_live || return 0

    getent group paddock >/dev/null || groupadd --system paddock
    systemctl daemon-reload
    systemctl --quiet enable --now paddock-helper.socket
    say "The service listens on /run/paddock-helper.sock, for the group paddock"
    if ((${SUDO_UID:-0} == 0)); then
        say "Add each user with: usermod --append --groups paddock NAME"
    elif [[ " $(id --name --groups "$SUDO_USER") " != *" paddock "* ]]; then
        usermod --append --groups paddock "$SUDO_USER"
        say "$SUDO_USER is now in that group; log in again, and run \`paddock daemon stop\`"
    fi
}

install_apparmor() {
    local source=$checkout/installers/apparmor/paddock-helper complaint
    if is_live; then
        [[ -d /sys/kernel/security/apparmor ]] || die "AppArmor is not active here, so the profile is not needed"
        complaint=$(apparmor_parser --skip-kernel-load --skip-cache --quiet "$source" 2>&1) ||
            die "the profile is for AppArmor 4 and later; earlier ones do not restrict user namespaces ($complaint)"
    fi
    install_helper
    install -D --mode 644 "$source" "$destination$profile"
    is_live || return 0
    apparmor_parser --replace --skip-cache "$profile"
    say "Loaded $profile"
}

remove_all() {
    local unit
    if is_live && [[ -e $units/paddock-helper.socket && -d /run/systemd/system ]]; then
        systemctl --quiet disable --now paddock-helper.socket
        systemctl stop paddock.slice
    fi
    if is_live && [[ -e $profile ]] && grep -qs '^paddock-helper ' /sys/kernel/security/apparmor/profiles; then
        apparmor_parser --remove "$profile"
    fi
    for unit in "$checkout"/installers/systemd/*; do
        rm --force "$destination$units/${unit##*/}"
    done
    rm --force "$destination$profile"
    # Beside a daemon, it is no copy but part of an installation in /usr/local.
    [[ -e $destination${helper%/*}/paddockd ]] || rm --force "$destination$helper"
    [[ ! -d $destination${helper%/*} ]] || rmdir --ignore-fail-on-non-empty "$destination${helper%/*}"
    if is_live; then
        [[ ! -d /run/systemd/system ]] || systemctl daemon-reload
        ! getent group paddock >/dev/null || groupdel paddock
    fi
    say "Removed Paddock's service and AppArmor profile"
}

[[ $# == 1 && $1 =~ ^(service|apparmor|remove)$ ]] || die "$usage"
if is_live && ((EUID != 0)); then
    die "this needs root; run: sudo $0 $1"
fi
case $1 in
service) install_service ;;
apparmor) install_apparmor ;;
remove) remove_all ;;
esac
