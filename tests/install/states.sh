# shellcheck shell=bash
# shellcheck disable=SC2016,SC2164 # As in cases.sh, which also sets -e.
# Makes and opens the fixtures in states/: a user's home as each release left it. Part of cases.sh.
#
# At a release, add one with `tests/install/run.sh build make_state`. A released one is never made again.
# The record's hashes cover paths, so a fixture opens only where it was made: in /home/user.

# What Paddock shows of the state, as files in a folder. None of it changes anything.
describe_state() {
    mkdir "$1"
    paddock ls --json >"$1/sandboxes.json"
    paddock grants --json >"$1/grants.json"
    paddock evals ls --json >"$1/results.json"
    paddock snapshots fix --json >"$1/snapshots.json"
    local name
    for name in fix other removed; do
        paddock events "$name" | jq --slurp . >"$1/events-$name.json"
        paddock diff "$name" >"$1/$name.patch"
    done
    paddock compare fix green >"$1/since-green.patch"
    paddock audit fix --export asciicast >"$1/terminal.cast"
}

case_make_state() {
    new_project
    printf '[network]\nallow = ["other.example.test"]\n[env]\nset = { FROM_PROJECT = "trusted" }\n' >paddock.toml
    printf '[blueprints.built]\nsetup = ["echo from set-up >built"]\n' >>paddock.toml
    mkdir -p ~/.config/paddock/agents
    printf '[env]\nset = { FROM_GLOBAL = "read" }\n' >~/.config/paddock/paddock.toml
    printf 'command = ["sh", "-c"]\n[run]\ntask = ["{task}"]\n' >~/.config/paddock/agents/script.toml
    printf 'task = "touch made"\nagents = ["script"]\nscore = ["test -e made"]\n' >~/scenario.toml
    paddock trust

    local job='echo two | tee -a edited >>exported; rm deleted; rm -r old; mkdir old; echo new >old/other
        ln -s edited link; echo lasting >~/login; echo shared >/data/file; echo on the screen'
    job=$job TERM=xterm-256color script --quiet --return /dev/null \
        --command 'paddock run --name fix --volume shared:/data -- sh -ec "$job"'
    paddock snapshot fix green
    paddock fork fix other
    paddock export fix exported
    paddock exec fix -- sh -c 'echo three >>edited; curl --silent http://docs.example.test:8080 || true' &
    eventually has docs.example.test paddock pending
    paddock approve "$(paddock pending --json | jq -r '.[0].id')" --for project
    wait $!
    # Enough events to fill one block of the search index.
    paddock exec fix -- sh -c 'for _ in $(seq 520); do /bin/true; done'
    paddock stop fix
    paddock run --name built --blueprint built -- true
    paddock run --name removed -- sh -c 'echo abandoned >draft'
    paddock rm removed --force
    paddock gc --keep-days 36500
    paddock eval ~/scenario.toml

    describe_state ~/expected
    paddock daemon stop
    rm -r ~/.local/state/paddock/{run,daemon.log}
    chmod -R u+rwX ~/.local/state/paddock/{cache,scratch}
    rm -r ~/.local/state/paddock/{cache,scratch}
    # The overlay's own work folders have mode 0.
    find ~/.local/state -type d ! -readable -prune -exec chmod 700 {} +
    tar --create --xz --file "/home/$(paddock --version | cut -d' ' -f2).tar.xz" --directory ~ \
        --format posix --xattrs --xattrs-include 'user.*' .config .gitconfig .local/state expected project
}

# Later releases may show more fields, but nothing else may differ.
same_as_expected() {
    local file
    for file in ~/expected/*; do
        if [[ $file == *.json ]]; then
            jq --exit-status --slurpfile old "$file" '. as $new | $old[0] | length > 0 and length == ($new | length) and
                all(paths(type != "object" and type != "array") as $path | getpath($path) == ($new | getpath($path)); .)' \
                "$1/${file##*/}" || { diff <(jq . "$file") <(jq . "$1/${file##*/}") && false; }
        else
            [[ -s $file ]]
            diff "$file" "$1/${file##*/}"
        fi
    done
}

open_state() {
    tar --extract --file "$1" --directory ~ --preserve-permissions --xattrs --xattrs-include 'user.*'
    cd ~/project
    describe_state ~/found
    same_as_expected ~/found
    paddock audit fix --verify
    has docs.example.test paddock audit fix --search docs.example

    [[ $(paddock exec fix -- sh -c 'ls . old; cat edited ~/login /data/file; echo $FROM_PROJECT $FROM_GLOBAL' | xargs) == \
        '.: edited exported link old paddock.toml old: other one two three lasting shared trusted read' ]]
    [[ $(paddock exec built -- cat built) == 'from set-up' ]]
    paddock undo fix
    [[ $(<exported) == one ]]
    paddock stop fix
    paddock restore fix green
    has +two paddock diff fix
    paddock export fix
    [[ $(cat edited exported old/* | xargs) == 'one two one two new' && ! -e deleted && -L link ]]
    paddock daemon stop
    [[ ! -s ~/.local/state/paddock/daemon.log ]]
}

case_stored_state() {
    local fixture
    for fixture in /home/tests/states/*.tar.xz; do
        open_state "$fixture"
        cd ~
        chmod -R u+rwX .local/state
        rm -rf .config .local/state expected found project
    done
}
