#!/bin/bash
# What an ordinary user does in the virtual machine. The arguments name one step.
# shellcheck disable=SC2016 # Scripts in single quotes are for the sandbox's shell.
set -euxo pipefail
PATH=/payload/build/bin:$PATH
# shellcheck source=tests/small_image.sh
source /payload/tests/small_image.sh
cd "$(mktemp -d ~/project.XXXX)"

start_daemon() {
    paddock daemon start
}

stop() {
    paddock daemon stop
}

starts_in() {
    paddock run --detach --name box
    grep -E "$1" "/proc/$(pgrep --exact --newest paddock-init)/cgroup"
    paddock rm box --force --purge
}

demo() {
    paddock demo | tee ~/output
    grep 'Allowed: the same connection went on' ~/output
    grep 'exported STYLE.md' ~/output
}

job() {
    git config --global user.name "$USER"
    git config --global user.email "$USER@example.test"
    mkdir old
    echo one | tee edited old/file >~/private
    git init --quiet && git add . && git commit --quiet --message first

    paddock run --name job -- sh -ec '
        test "$(whoami)" = alice; test ! -e /home/alice/private
        echo two >>edited; git mv old new; git commit --quiet --all --message second
        mkdir locked; echo inside >locked/file; chmod 0 locked/file locked'
    [[ -z $(git status --porcelain) ]]
    paddock events job | grep -w mv
    paddock diff job | tee ~/output
    grep -x '+two' ~/output
    grep -x '+inside' ~/output
    paddock export job edited new/file
    [[ $(cat edited new/file) == $'one\ntwo\none' && ! -e locked ]]
    paddock rm job --force --purge
}

# outcome SCRIPT: "ok", or the type of the error that ended it.
outcome() {
    paddock exec box --json -- bash -c "$1" | tee /dev/fd/4 | jq -r 'if .exit_code == 0 then "ok" else .error.type end'
} 4>&2

limits() {
    local hold='perl -e '\''vec($x, 150 << 20, 8) = 1'\' forks='perl -e '\''for (1..40) { fork // exit 1 or sleep(3), exit }'\'
    paddock run --detach --name box --memory 64M --processes 20
    [[ $(paddock ls --json | jq -c '.[] | select(.name == "box").limits.approximate') == '["disk"]' ]]
    [[ $(outcome 'echo work >file') == ok ]]
    [[ $(outcome "$hold") == out-of-memory ]]
    [[ $(outcome "$forks") == too-many-processes ]]

    paddock limits box --memory 400M --processes 100
    [[ $(outcome "$hold && $forks") == ok ]]
    paddock limits box --cpus 0.2
    local share
    share=$(paddock exec box -- bash -c 'TIMEFORMAT=%P; time perl -e "1 while (times)[0] < 0.5"' 2>&1 | grep -E '^[0-9.]+$')
    ((${share%.*} < 30))
    echo "note: a limit of 0.2 CPUs gave $share% of one"
    paddock export box file
    [[ $(<file) == work ]]
    paddock rm box --force --purge
}

suspend_and_resume() {
    paddock run --detach --name box -- bash -c 'while echo >>ticks; do sleep 0.1; done'
    paddock suspend box
    local pid group before
    pid=$(pgrep --full --oldest '^bash -c while echo')
    group=/sys/fs/cgroup$(cut -d: -f3 "/proc/$pid/cgroup")
    grep -x 'frozen 1' "$group/cgroup.events"
    paddock exec box -- true && false
    before=$(paddock diff box | wc -l)
    sleep 2
    [[ $(paddock diff box | wc -l) == "$before" ]]
    paddock resume box
    grep -x 'frozen 0' "$group/cgroup.events"
    paddock exec box -- bash -c 'n=$(wc -l <ticks); while (($(wc -l <ticks) <= n)); do sleep 0.1; done'
    paddock rm box --force --purge
}

live_mount() {
    mkdir -p ~/data
    echo granted >~/data/file
    paddock run --detach --name box
    paddock exec box -- test ! -e ~/data/file
    paddock mount box ~/data
    [[ $(paddock exec box -- cat ~/data/file) == granted ]]
    paddock exec box -- touch ~/data/new && false
    paddock revoke "$(paddock grants --json | jq -r '.[] | select(.kind == "path").id')"
    paddock exec box -- test ! -e ~/data/file
    paddock rm box --force --purge
}

snapshot() {
    echo base | tee kept deleted
    paddock run --detach --name box
    paddock exec box -- sh -c 'echo good >kept; rm deleted'
    paddock snapshot box green
    paddock exec box -- sh -c 'echo bad | tee kept deleted added'
    paddock restore box green
    [[ $(paddock exec box -- sh -c 'ls; cat kept') == $'kept\ngood' ]]
    paddock rm box --force --purge
}

blueprint() {
    small_image "$PWD/image.tar"
    cat >paddock.toml <<'TOML'
blueprints.host.setup = ["cat /proc/sys/kernel/random/uuid >built"]
blueprints.image = { image = "docker-archive:./image.tar", setup = ["id -u >/installed-by"] }
blueprints.plain.image = "docker-archive:./image.tar"
TOML
    paddock trust
    local first
    first=$(paddock run --rm --blueprint host -- cat built)
    [[ -n $first && $(paddock run --rm --blueprint host -- cat built) == "$first" && ! -e built ]]
    if [[ $(</proc/sys/kernel/unprivileged_userns_clone) == 1 ]]; then
        [[ $(paddock run --rm --blueprint image -- /bin/sh -c 'cat /installed-by; id -u') == 0$'\n'$UID ]]
    else
        [[ $(paddock run --rm --blueprint image -- /bin/sh -c 'echo ran' 2>&1) == *'even with the system service'* ]]
        [[ $(paddock run --rm --blueprint plain -- /bin/sh -c 'id -u') == "$UID" ]]
    fi
}

doctor() {
    paddock doctor | grep -v '^  ok ' | sed 's/^All /note: &/'
}

without_session() {
    unset XDG_RUNTIME_DIR
    paddock run --detach --name box
    paddock ls --json | jq -e '.[] | select(.name == "box").limits.approximate | index("memory")'
    paddock rm box --force --purge
    paddock daemon stop
}

refused() {
    if paddock run --rm -- true 2>~/output; then
        return 1
    fi
    paddock daemon stop
    grep -F "$1" ~/output || { cat ~/output && false; }
}

answer_offer() {
    local offer='source /payload/installers/common.sh; source /payload/installers/offer.sh; offer_system_setup'
    script --quiet --command "$offer" /dev/null <<<"$1" | tee ~/output
    grep 'forbids unprivileged user namespaces' ~/output
    if [[ $1 == y ]]; then
        [[ -S /run/paddock-helper.sock && $(id "$USER") == *paddock* ]]
    else
        [[ ! -e /run/paddock-helper.sock && ! -e /usr/local/libexec/paddock ]]
    fi
}

under_profile() {
    paddock run --detach --name box
    local helper
    helper=$(pgrep --full --newest "^$1/paddock/paddock-helper --rootless")
    grep "^$2 " "/proc/$helper/attr/current"
    paddock rm box --force --purge
}

# It has opened once it has started the daemon.
window() {
    paddock daemon stop
    QT_QPA_PLATFORM=offscreen paddock-gui &
    until paddock daemon status; do
        kill -0 $!
        sleep 1
    done
    kill $!
}

leave_agent() {
    paddock run --detach --name agent -- sh -c 'until test -e /tmp/go; do sleep 1; done; echo finished >result'
    grep "$1" "/proc/$(pgrep --exact --newest paddock-init)/cgroup"
}

finish_agent() {
    paddock daemon status 2>&1 | grep 'still that of an earlier installation'
    paddock ls | grep 'agent.*running'
    paddock daemon status --json | jq -e '.replaced == false'
    paddock exec agent -- touch /tmp/go || true # It ends with the main command.
    paddock events agent --follow >/dev/null
    paddock ls --json | jq -e '.[] | select(.name == "agent").exit_code == 0'
    paddock daemon stop
}

export_kept() {
    cd "$(paddock ls --json | jq -r '.[] | select(.name == "agent").project')"
    paddock export agent
    [[ $(<result) == finished ]]
}

"$@"
