#!/bin/bash
# Runs as root in the virtual machine. It sets the machine up in each way, and has user.sh try it.
set -uo pipefail
[[ $(cat /etc/hostname) == guest && -d /payload ]] || exit 2

system=/payload/installers/system.sh
passed=0
failed=0

# check TITLE COMMAND...: shows the command's output only if it fails.
check() {
    local title=$1 started=$SECONDS
    shift
    if "$@" >/tmp/output 2>&1 </dev/null; then
        echo "ok      $title ($((SECONDS - started)) s)"
        passed=$((passed + 1))
        sed -n 's/^note: /        /p' /tmp/output
    else
        echo "FAILED  $title"
        tail -n 40 /tmp/output /home/alice/.local/state/paddock/daemon.log | sed 's/^/        /'
        failed=$((failed + 1))
    fi
}

# as USER STEP [ARGUMENT...]: a step of user.sh, in a login session of its own.
as() {
    runuser --login "$1" --command "bash /payload/tests/vm/user.sh $(printf '%q ' "${@:2}")"
}

# The same work, whichever way the helper gets its privilege.
check_product() {
    check "a sandbox starts in the cgroup $1" as alice starts_in "$1"
    check "the demo: hold, allow, review, export" as alice demo
    check "the main job in a git repository" as alice job
    check "the kernel holds the limits" as alice limits
    check "suspend and resume, with the freezer of cgroup v2" as alice suspend_and_resume
    check "a path is mounted live, and revoked" as alice live_mount
    check "a snapshot and a restore" as alice snapshot
    check "a blueprint's set-up, on the host's system and on an image" as alice blueprint
    check "paddock doctor" as alice doctor
    check "the daemon stops and leaves nothing" stops_cleanly
}

eventually() {
    for _ in {1..60}; do
        ! "$@" || return 0
        sleep 0.5
    done
    return 1
}

nothing_is_left() {
    ! pgrep --list-full '^(paddock|flock)' &&
        ! find /sys/fs/cgroup -name 'paddockd-*' -o -name 'paddock-helper@*' | grep .
}

stops_cleanly() {
    as alice stop && eventually nothing_is_left
}

# Without a process in the session, systemd stops the user's units ten seconds after the logout.
survives_logout() {
    as alice start_daemon && sleep 15 && pgrep --list-full paddockd
}

part_rootless() {
    check "a daemon outlives its login session" survives_logout
    check_product '/user@1000.service/.*/paddockd-.*\.scope/'
    check "without systemd's session, limits are called approximate" as alice without_session
}

part_service() {
    sysctl --quiet kernel.unprivileged_userns_clone=0
    check "without user namespaces, the refusal names the fix" as alice refused 'system.sh service'
    check "the installer's offer installs nothing on a no" as alice answer_offer n
    check "the installer's offer installs the service on a yes" as alice answer_offer y
    check "systemd finds no fault in the units" units_are_sound
    check "a user outside the group is refused" as bob refused 'group paddock'
    check_product '/paddock.slice/paddock-helper@.*/sandbox$'
    check "removing the service" removes
    sysctl --quiet kernel.unprivileged_userns_clone=1
}

units_are_sound() {
    ! systemd-analyze verify --man=no paddock-helper.socket paddock-helper@test.service paddock.slice 2>&1 | grep .
}

removes() {
    "$system" remove && ! getent group paddock &&
        ! find /run /etc /usr/local -name 'paddock*' | grep . &&
        ! grep ^paddock-helper /sys/kernel/security/apparmor/profiles
}

refuses_a_writable_folder() {
    install --directory --owner alice /usr/local/libexec/paddock
    ! "$system" apparmor && rmdir /usr/local/libexec/paddock
}

# This kernel lacks Ubuntu's restriction, which lets a program make a user namespace and then denies it
# every capability. A profile with no capability does the same to the helper in the checkout.
part_apparmor() {
    local restriction='profile restricted /payload/build/bin/paddock-helper { file, unix, network, signal, }'
    check "imitating Ubuntu's restriction" apparmor_parser --replace <(echo "$restriction")
    check "nothing starts under it" as alice refused 'user namespaces'
    check "the profile is not installed for a folder that a user can write" refuses_a_writable_folder
    check "the profile loads" "$system" apparmor
    check "the daemon uses root's copy of the helper, under the profile" as alice under_profile /usr/local/libexec paddock-helper
    check "the main job in a git repository" as alice job
    check "the daemon stops and leaves nothing" stops_cleanly
    check "removing the profile" removes
    apparmor_parser --remove <(echo "$restriction")
}

installs() {
    dpkg --install /payload/paddock_*.deb && [[ -z $(dpkg --verify paddock) ]] &&
        systemctl is-active paddock-helper.socket && units_are_sound
}

purges() {
    dpkg --purge paddock && ! find /run/paddock* /etc /usr -name '*paddock*' | grep . &&
        ! grep ^paddock /sys/kernel/security/apparmor/profiles
}

# The programs of the checkout are gone, so this part comes last.
part_package() {
    rm -r /payload/build /payload/installers
    check "dpkg installs it, with the service listening" installs
    check "the daemon uses the package's helper, under its profile" as alice under_profile /usr/libexec paddock
    check "the demo: hold, allow, review, export" as alice demo
    check "the main job in a git repository" as alice job
    check "the window opens" as alice window

    sysctl --quiet kernel.unprivileged_userns_clone=0
    check "the service serves nobody at first" as bob refused 'group paddock'
    usermod --append --groups paddock bob
    check "one agent starts through the service" as bob leave_agent '/paddock.slice/'
    sysctl --quiet kernel.unprivileged_userns_clone=1
    check "and one rootless" as alice leave_agent '/paddockd-'
    check "dpkg upgrades it" installs
    check "the rootless agent finishes, and the client names the old daemon" as alice finish_agent
    check "so does the one in the service" as bob finish_agent
    check "purging leaves none of the package's files" purges
    check "installing it again" installs
    check "the work was kept, and exports" as alice export_kept
    check "the daemon stops and leaves nothing" stops_cleanly
}

echo "Linux $(uname -r), $(systemctl --version | head -n 1), up after $(cut -d. -f1 /proc/uptime) s"
for part; do
    echo "--- $part"
    case $part in
    rootless | service | apparmor | package) "part_$part" ;;
    test-*:*) check "$part" "/payload/${part%%:*}" --gtest_brief=1 "--gtest_filter=${part#*:}" ;;
    *) check "$part" "/payload/$part" --gtest_brief=1 ;;
    esac
done
if ((failed == 0)); then
    echo "All $passed checks passed."
else
    echo "$failed of $((passed + failed)) checks failed."
fi
