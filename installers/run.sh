#!/bin/bash
# Installs the packages that are missing, builds Paddock into build/bin, and opens its window.
# With no display it runs `paddock demo`.
set -euo pipefail
# shellcheck source=installers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=installers/offer.sh
source "$checkout/installers/offer.sh"

(($# == 0)) || die "takes no arguments: it installs missing packages, builds Paddock and opens it"

install_groups build run
leave_sudo "$checkout/installers/run.sh"
build_programs
say "The programs are in $checkout/build/bin"
offer_system_setup || exit 1

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    say "Opening the window"
    exec "$checkout/build/bin/paddock-gui"
fi
say "There is no display, so here is \`paddock demo\`"
exec "$checkout/build/bin/paddock" demo
