#!/bin/bash
# What a user does with an installed Paddock. run.sh runs one of the functions named case_*.
# shellcheck disable=SC2016 # Scripts in single quotes are for another shell.
set -euxo pipefail
prefix=~/.local
cd ~

# has TEXT COMMAND...: the command succeeds, and its standard output holds the text.
has() {
    local output
    output=$("${@:2}")
    [[ $output == *"$1"* ]]
}

eventually() {
    for _ in {1..600}; do
        ! "$@" || return 0
        sleep 0.1
    done
    return 1
}

new_project() {
    printf '[user]\nname = Test User\nemail = user@example.test\n' >~/.gitconfig
    mkdir -p ~/project/old
    cd ~/project
    echo one | tee edited deleted exported old/file
    git init --quiet --template= --initial-branch main && git add . && git commit --quiet --message first
}

# shellcheck source=tests/small_image.sh
source /home/tests/small_image.sh
# shellcheck source=tests/install/states.sh
source /home/tests/states.sh

main_job() {
    has 'Allowed: the same connection went on' paddock demo
    new_project
    paddock run --name fix -- sh -ec 'echo two >>edited; command -v paddock-ask'
    has +two paddock diff fix
    [[ $(<edited) == one ]]
    paddock export fix
    [[ $(<edited) == $'one\ntwo' ]]
}

# Each program that the daemon starts only now and then.
finds_its_programs() {
    paddock doctor
    small_image "$PWD/image.tar"
    printf '[blueprints.small]\nimage = "docker-archive:./image.tar"\n' >paddock.toml
    paddock trust
    has unpacked paddock run --rm --blueprint small -- /bin/sh -c 'test ! -e /usr/bin/git && echo unpacked'
    # There is no session bus here, and only paddock-keyring can find that out.
    echo value | paddock secret set name 2>~/complaint && false
    grep -i keyring ~/complaint
    grep 'install Paddock again' ~/complaint && false
    paddock daemon stop

    QT_QPA_PLATFORM=offscreen paddock-gui &
    eventually paddock daemon status
    kill $!
    paddock daemon stop
}

fits_the_desktop() {
    desktop-file-validate "$prefix/share/applications/paddock.desktop"
    appstreamcli validate --no-net "$prefix"/share/metainfo/*.xml
    [[ -s $prefix/share/icons/hicolor/scalable/apps/paddock.svg ]]
    has 'paddock-gui ' eval "$(sed -n 's/^Exec=\(.*\) %f$/\1 --version/p' "$prefix/share/applications/paddock.desktop")"
}

case_local() {
    main_job
    finds_its_programs
    fits_the_desktop
    grep "^Exec=\"$prefix/bin/paddock-gui\"" "$prefix/share/applications/paddock.desktop"
    DESTDIR=~/system "$prefix/libexec/paddock/installers/system.sh" service
    cmp {~/system/usr/local,"$prefix"}/libexec/paddock/paddock-helper

    paddock run --name kept -- touch unexported
    paddock daemon stop
    cp -r "$prefix/libexec/paddock" ~/again
    xargs -d '\n' rm <"$prefix/libexec/paddock/installed-files"
    [[ -z $(find "$prefix"/{bin,libexec,share} -path '*paddock*' ! -type d) ]]
    has unexported ~/again/paddock diff kept
}

# tests/vm installs, upgrades and purges it with dpkg.
case_package() {
    prefix=/home/package/usr
    PATH=$prefix/bin:$PATH
    main_job
    fits_the_desktop
    local helper=/usr/libexec/paddock/paddock-helper
    [[ -x /home/package$helper ]]
    grep -r "^ExecStart=-$helper " /home/package --include paddock-helper@.service
    grep "^profile paddock $helper " "$prefix/share/paddock/apparmor/paddock"
}

# As dpkg does it: each file is a new one, renamed into place.
install_again() {
    local program
    for program in "$1"/paddock*; do
        cp "$program" ~/new
        mv ~/new "$prefix/libexec/paddock/${program##*/}"
    done
}

case_upgrade() {
    local version
    version=$(paddock --version | cut -d' ' -f2)
    cp -r "$prefix/libexec/paddock" ~/release
    LC_ALL=C sed -i "s/${version//./\\.}\\x00/${version//[0-9]/0}\\x00/g" "$prefix/libexec/paddock/paddockd"
    new_project
    paddock run --detach --name agent -- sh -c 'until test -e /tmp/go; do sleep 0.1; done; echo finished >result'
    install_again ~/release

    paddock daemon status 2>&1 | grep "^paddock: the daemon is still ${version//[0-9]/0}, and this is $version"
    paddock ls 2>~/said | grep 'agent.*running'
    [[ ! -s ~/said && $(paddock daemon status --json | jq -r .version) == "$version" ]]
    [[ $(paddock run --rm -- echo new) == new ]]
    paddock exec agent -- touch /tmp/go || true # It ends with the main command.
    eventually has stopped paddock ls
    [[ $(paddock ls --json | jq '.[0].exit_code') == 0 ]]

    paddock export agent 2>~/said
    [[ $(<result) == finished && $(<~/said) != *daemon* ]]
    install_again ~/release
    paddock daemon status 2>&1 | grep 'still that of an earlier installation'
    paddock ls
    [[ $(paddock daemon status --json | jq .replaced) == false ]]
}

# What each shell offers for a line, one a line. zsh completes only on a terminal.
in_bash() {
    COMP_LINE=$1 COMP_POINT=${#1} bash -c 'source /usr/share/bash-completion/bash_completion
        __load_completion paddock; read -ra COMP_WORDS <<<"$COMP_LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _paddock; printf "%s\n" "${COMPREPLY[@]}"'
}
in_fish() {
    fish --no-config -c "source $prefix/share/fish/vendor_completions.d/paddock.fish; complete -C '$1'" | cut -f1
}
in_zsh() {
    echo "fpath+=$prefix/share/zsh/site-functions; autoload compinit; compinit -u -D
        paddock-line() { print -r -- \${\${(z)BUFFER}[-1]} >~/line; exit }; zle -N paddock-line
        bindkey '^B' paddock-line; PS1=ready" >~/.zshrc
    timeout 60 zsh -c 'zmodload zsh/zpty; zpty shell zsh -i; zpty -r shell seen "*ready*"
        zpty -w -n shell "$1"$'\''\t\002'\''; zpty -r shell >/dev/null; cat ~/line' zsh "$1"
}

case_completions() {
    [[ -z $(paddock --complete diff '') ]]
    paddock daemon status && false
    new_project
    paddock run --name parser -- touch file
    paddock snapshot parser green
    local shell
    for shell in in_bash in_fish in_zsh; do
        [[ $($shell 'paddock susp') == suspend ]]
        [[ $($shell 'paddock blueprint pr') == prune ]]
        [[ $($shell 'paddock run --name x --mem') == --memory ]]
        [[ $($shell 'paddock approve x --for pro') == project ]]
        [[ $($shell 'paddock diff --stat par') == parser ]]
        [[ $($shell 'paddock restore parser gr') == green ]]
        [[ $($shell 'paddock run --agent gem') == gemini ]]
        [[ $($shell 'paddock run --blueprint off') == offline ]]
        has whoami $shell 'paddock run -- whoam'
    done
    for shell in in_fish in_zsh; do
        [[ $($shell 'paddock export parser edi') == edited ]]
    done
}

case_manual() {
    local page
    for page in "$prefix"/share/man/man1/*; do
        [[ -z $(groff -man -ww -z "$page" 2>&1) ]]
    done
    has '--memory SIZE' man paddock-run
    has 'paddock blueprint prune' man paddock-blueprint
    has '--sandbox NAME' man paddock-gui
    python3 /home/tests/check_manual.py "$prefix/share/doc/paddock/manual"
}

"case_$1"
