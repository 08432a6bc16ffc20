# shellcheck shell=sh
# Runs in a throw-away sandbox that has another sandbox's files, and the base that those began as. It asks git for
# everything that the base lacks, and writes each piece into a numbered folder:
#   about     kind, name, key, the repository's top folder, the number of commits, the commit that they begin on,
#             the object that it is, for a worktree its HEAD, and for a repository outside the project where it lies
#   paths     the files that differ, whose two sides are in old/ and new/
#   counted   if only some of those may be the sandbox's doing
# Arguments: PROJECT BASE OUT KNOWN-COMMITS, and for each checkout GIT-FOLDER FILES ROLE. See core/files/git_work/search.cpp.
project=$1 base=$2 out=$3 known_commits=$4
shift 4
tmp=$out/tmp
mkdir -p "$tmp/empty" && : >"$tmp/seen" && : >"$tmp/outside" && echo 0 >"$tmp/count" || exit
export LC_ALL=C GIT_ALLOW_PROTOCOL=none GIT_NO_REPLACE_OBJECTS=1 GIT_INDEX_FILE="$tmp/index"

# in_tree GIT-FOLDER FILES ARGUMENT...
in_tree() (
    cd "$2" || exit
    at_git=$1 at_files=$2
    shift 2
    exec git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false -c core.bare=false \
        -c core.safecrlf=false -c log.showSignature=false --git-dir="$at_git" --work-tree="$at_files" "$@"
)
ask() { in_tree "$dir" "$tmp/empty" -c core.sparseCheckout=false "$@"; }
in_base() { printf %s "$base${1#"$project"}"; }

# describe KIND NAME KEY COMMITS START OBJECT: begins a piece in $at.
describe() {
    read -r count <"$tmp/count"
    [ "$count" -lt 10000 ] || [ "$1" = unknown ] || { echo "there are more than 10,000 pieces of work" >&2 && exit 1; }
    echo $((count + 1)) >"$tmp/count"
    at=$out/$count
    mkdir "$at" "$at/old" "$at/new"
    printf '%s\0' "$1" "$2" "$3" "$top" "$4" "$5" "$6" "${beneath:-}" "${outside:-}" >"$at/about"
}

differing() { ask diff-tree -r -z --name-only --no-renames --ignore-submodules=all --diff-filter="$1" "$2" "$3"; }

# write_side FOLDER TREE: checks out the paths on standard input, as the repository's settings would have them.
write_side() {
    rm -f "$tmp/index"
    ask read-tree "$2" </dev/null
    in_tree "$dir" "$at/$1" -c core.sparseCheckout=false -c core.symlinks=true checkout-index -z --stdin
}

# piece KIND NAME KEY FROM TO [COMMITS START]
piece() {
    gone=D
    [ "$1" != staged ] || gone=
    differing "AMT$gone" "$4" "$5" >"$tmp/paths"
    [ -s "$tmp/paths" ] || [ "${6:-0}" != 0 ] || return 0
    describe "$1" "$2" "$3" "${6:-0}" "${7:-}" "$5"
    differing "MT$gone" "$4" "$5" >"$tmp/side"
    [ ! -s "$tmp/side" ] || write_side old "$4" <"$tmp/side"
    differing AMT "$4" "$5" >"$tmp/side"
    [ ! -s "$tmp/side" ] || write_side new "$5" <"$tmp/side"
    mv "$tmp/paths" "$at/paths"
}

# trace COMMIT: sets $commits to how many lead up to it that are not known, and $start to the known one before them.
trace() {
    { echo "$1" && cat "$known"; } >"$tmp/revisions"
    ask rev-list --ignore-missing --boundary --stdin <"$tmp/revisions" >"$tmp/history"
    commits=$(grep -cv '^-' "$tmp/history") || :
    start=$(sed -n 's/^-//p' "$tmp/history" | head -n 100)
    if [ "$commits" = 0 ]; then
        start=$1
    elif [ -n "$start" ]; then
        # shellcheck disable=SC2086
        start=$(ask merge-base --independent $start | head -n 1)
    fi
}

refs_of() {
    in_tree "$1" "$tmp/empty" for-each-ref \
        --format='%(if)%(*objectname)%(then)%(*objectname) %(*objecttype)%(else)%(objectname) %(objecttype)%(end) %(refname)'
}

shares_history() {
    git rev-parse --resolve-git-dir "$base/.git" >/dev/null 2>&1 || return
    for root in $(ask rev-list --max-parents=0 --all); do
        ! in_tree "$base/.git" "$tmp/empty" cat-file -e "$root" 2>/dev/null || return 0
    done
    return 1
}

remotes_of() { git config -f "$1/config" --get-regexp '^remote\..*\.url$' || :; }
is_copy() { [ "$(remotes_of "$common")" = "$(remotes_of "$project/.git")" ] && shares_history; }

# Writes the commits that exist elsewhere to $known, each as ^COMMIT. Sets $has_origin for a clone of a
# server or of the project, and for a copy of the project.
list_known() {
    # shellcheck disable=SC2086
    printf '%s\n' $known_commits >"$tmp/known"
    for repository in "$(in_base "$common")" "$base/.git"; do
        if git rev-parse --resolve-git-dir "$repository" >/dev/null 2>&1; then
            in_tree "$repository" "$tmp/empty" rev-list --ignore-missing --no-walk --all --reflog >>"$tmp/known"
        fi
    done
    has_origin=
    ask remote >"$tmp/remotes"
    while read -r remote; do
        case $(ask config "remote.$remote.url" </dev/null) in
        "$project" | "$project"/*) [ "$role" != doubtful ] || has_origin=yes ;;
        /* | .* | file:* | *://localhost* | *://127.*) ;;
        *:*)
            ask for-each-ref --format='%(objectname)' "refs/remotes/$remote" refs/prefetch >"$tmp/fetched"
            [ ! -s "$tmp/fetched" ] && [ ! -f "$common/shallow" ] || has_origin=yes
            cat "$tmp/fetched" >>"$tmp/known"
            ;;
        esac
    done <"$tmp/remotes"
    # The user's git fetched these, perhaps from a path or from localhost. See git-remote-paddock.sh.
    if [ -f "$common/paddock-fetched" ]; then
        has_origin=yes
        cat "$common/paddock-fetched" >>"$tmp/known"
    fi
    [ ! -f "$common/FETCH_HEAD" ] || grep -a ' of [^/.][^ ]*:' "$common/FETCH_HEAD" | cut -f1 >>"$tmp/known"
    if [ "$role$has_origin" = doubtful ] && shares_history; then
        has_origin=copy
    fi
    case $role$has_origin in
    doubtfulyes | madeyes) ask for-each-ref --format='%(objectname)' refs/tags >>"$tmp/known" ;;
    esac
    sed -n 's/^[0-9a-f]\{40,64\}$/^&/p' "$tmp/known" >"$known"
}

# Lists the commits that a detached HEAD was left at. One that HEAD last moved off in another way, as by an amend, a
# rebase or a reset, was given up.
list_left_behind() {
    ask log -g --format='%H %gs' HEAD -- >"$tmp/moves" 2>/dev/null || return 0
    sed -n 's/^[0-9a-f]* checkout: moving from \([0-9a-f]\{40,64\}\) to .*/^\1/p' "$tmp/moves" | sort -u |
        grep -vFxf "$known" | cut -c2- | while read -r left; do
        if grep -a -m1 -B1 "^$left " "$tmp/moves" | head -n 1 | grep -aq "^[0-9a-f]* checkout: moving from $left to "; then
            echo "$left branch HEAD of $left"
        fi
    done
}

# Lists the tips as COMMIT KIND NAME, the best name first, and the stashes.
list_tips() {
    : >"$tmp/tips"
    : >"$tmp/refs"
    : >"$tmp/stashes"
    : >"$tmp/left"
    for dir in "$common" "$common"/worktrees/*; do
        [ -f "$dir/HEAD" ] || continue
        if tip=$(ask rev-parse -q --verify 'HEAD^{commit}'); then
            kind=branch
            [ "$dir" != "$common" ] || kind="head"
            echo "$tip $kind $(ask symbolic-ref -q --short HEAD || echo "HEAD of ${dir##*/}")" >>"$tmp/tips"
        fi
        refs_of "$dir" >>"$tmp/refs"
        list_left_behind >>"$tmp/left"
        ask rev-parse -q --verify MERGE_AUTOSTASH >>"$tmp/stashes" || :
        for rebase in "$dir/rebase-merge" "$dir/rebase-apply"; do
            [ ! -s "$rebase/autostash" ] || printf '%s\n' "$(cat "$rebase/autostash")" >>"$tmp/stashes"
            [ ! -s "$rebase/orig-head" ] || echo "$(cat "$rebase/orig-head") commit ORIG_HEAD" >>"$tmp/refs"
        done
    done
    dir=$common
    if ask rev-parse -q --verify refs/stash >>"$tmp/stashes"; then
        ask rev-list -g refs/stash >>"$tmp/stashes"
    fi
    sed -n -e '/ refs\/stash$/d' -e 's| commit refs/heads/| branch |p' -e 's/ commit / ref /p' "$tmp/refs" >>"$tmp/tips"
    cat "$tmp/left" >>"$tmp/tips"
}

find_stashes() {
    sort -u "$tmp/stashes" >"$tmp/list"
    while read -r stash <&3; do
        ! grep -qx "\\^$stash" "$known" || continue
        name=$(ask log -1 --format=%s "$stash")
        parent=$(ask rev-parse "$stash^1")
        echo "$parent ref $parent" >>"$tmp/tips"
        rm -f "$tmp/index"
        ask read-tree "$stash"
        if ask rev-parse -q --verify "$stash^3" >/dev/null; then
            ask ls-tree -r -z "$stash^3" >"$tmp/untracked"
            ask update-index -z --index-info <"$tmp/untracked"
        fi
        tree=$(ask write-tree --missing-ok)
        piece stash "$name" "$stash" "$parent" "$tree"
        if staged=$(ask rev-parse -q --verify "$stash^2") && ! ask diff-tree --quiet "$staged" "$stash"; then
            piece stash "staged part of $name" "$staged" "$parent" "$staged"
        fi
    done 3<"$tmp/list"
}

# A tip that another one builds on is part of that one's piece.
find_commits() {
    cut -d' ' -f1 "$tmp/tips" | cat - "$known" >"$tmp/revisions"
    ask rev-list --ignore-missing --stdin <"$tmp/revisions" >"$tmp/own"
    tips=$(cut -d' ' -f1 "$tmp/tips" | grep -Fxf "$tmp/own" | sort -u)
    [ -n "$tips" ] || return 0
    # shellcheck disable=SC2086
    tips=$(ask merge-base --independent $tips)
    for tip in $tips; do
        grep -a -m1 "^$tip " "$tmp/tips" >"$tmp/tip"
        read -r _ kind name <"$tmp/tip"
        trace "$tip"
        piece "$kind" "$name" "$name" "${start:-$nothing}" "$tip" "$commits" "$start"
    done
}

# What a pull has brought beneath HEAD: the commits that exist elsewhere and that HEAD did not begin on. Only the new
# side of their files is written.
find_pulled() {
    earlier=$(in_base "$common")
    [ "$role" = reviewed ] && [ -f "$common/FETCH_HEAD" ] && [ -f "$earlier/HEAD" ] || return 0
    [ ! -f "$earlier/FETCH_HEAD" ] || [ -n "$(find "$common/FETCH_HEAD" -newer "$earlier/FETCH_HEAD")" ] || return 0
    began=$(in_tree "$earlier" "$tmp/empty" rev-parse -q --verify 'HEAD^{commit}') || return 0
    tip=$(ask rev-parse -q --verify 'HEAD^{commit}') || return 0
    trace "$tip"
    for pulled in $({ echo "$start" && sed -n 's/^-//p' "$tmp/history"; } | sort -u | head -n 3); do
        fork=$(ask merge-base "$began" "$pulled" 2>/dev/null) || fork=$began
        differing AMTD "$fork" "$pulled" >"$tmp/paths" 2>/dev/null || continue
        [ -s "$tmp/paths" ] || continue
        describe pulled "$pulled" "$pulled" 0 '' "$pulled"
        differing AMT "$fork" "$pulled" >"$tmp/side"
        # A partial clone may lack them. A piece without its paths is passed over.
        [ ! -s "$tmp/side" ] || write_side new "$pulled" <"$tmp/side" 2>/dev/null || continue
        mv "$tmp/paths" "$at/paths"
    done
}

# A ref can also name a tree or a file.
find_other_refs() {
    grep -av ' commit ' "$tmp/refs" | sort -u >"$tmp/list"
    [ -s "$tmp/list" ] || return 0
    refs_of "$(in_base "$common")" >"$tmp/earlier" 2>/dev/null || :
    while read -r object type name <&3; do
        ! grep -aqFx "$object $type $name" "$tmp/earlier" || continue
        if tree=$(ask rev-parse -q --verify "$object^{tree}" 2>/dev/null); then
            piece ref "$name" "$name" "$(ask rev-parse -q --verify HEAD || echo "$nothing")" "$tree"
        else
            tree=$(printf '100644 blob %s\t%s\n' "$(ask rev-parse "$object^{}")" "${name##*/}" | ask mktree)
            piece ref "$name" "$name" "$nothing" "$tree"
        fi
    done 3<"$tmp/list"
}

# take_index GIT-FOLDER: git goes by the index's time to know which entries it cannot trust.
take_index() {
    rm -f "$tmp/index"
    [ ! -f "$1/index" ] || cp -p "$1/index" "$tmp/index"
}

# The two sides of a conflict come from commits, so they are left out.
index_tree() {
    take_index "$1"
    in_tree "$dir" "$tmp/empty" diff-index --cached -z --name-only --diff-filter=U "$head" >"$tmp/unmerged" || return
    in_tree "$dir" "$tmp/empty" update-index -z --force-remove --stdin <"$tmp/unmerged" || return
    in_tree "$dir" "$tmp/empty" write-tree --missing-ok
}

# drop_ignored GIT-FOLDER FILES: takes what the rules there ignore out of $tmp/excluded.
drop_ignored() {
    in_tree "$1" "$2" check-ignore -z --no-index --stdin <"$tmp/excluded" >"$tmp/ignored" || [ $? = 1 ] || return
    sort -z "$tmp/ignored" | comm -z -23 "$tmp/excluded" - >"$tmp/rest" && mv "$tmp/rest" "$tmp/excluded"
}

# copy_rules FILES: copies the ignore files that bear on $tmp/excluded into $tmp/rules. In FILES itself, git would refuse
# a path that leads through a link.
copy_rules() {
    rm -rf "$tmp/rules" && mkdir "$tmp/rules" || return
    # shellcheck disable=SC2016
    sed -zn ':up; s,/[^/]*$,,; T; p; b up' "$tmp/excluded" | sort -zu | (cd "$1" && xargs -0r sh -c \
        'for folder; do [ ! -f "$folder/.gitignore" ] || cp --parents "$folder/.gitignore" "$0" || exit; done' "$tmp/rules")
}

# add_excluded FILES: after `git add`, adds the files that only the sandbox's own rules ignore. Installed packages, caches
# and folders that a tool has marked as its own stay out.
add_excluded() {
    [ -f "$(in_base "$common")/HEAD" ] && [ -d "$(in_base "$top")" ] || return 0
    printf '%s\n' node_modules/ site-packages/ __pycache__/ '.*cache/' .venv/ .tox/ .next/ .hypothesis/ htmlcov/ coverage/ \
        dist/ '**/.husky/_/' >"$tmp/tools"
    in_tree "$dir" "$1" ls-files -z -o -X "$tmp/tools" >"$tmp/others" || return
    [ -s "$tmp/others" ] || return 0
    sed -zn -e 's/[][*?\\]/\\&/g' -e '/\n/d' -e 's,^\(.*/\)\(CACHEDIR\.TAG\|pyvenv\.cfg\|CMakeCache\.txt\)$,/\1,p' \
        "$tmp/others" | tr '\0' '\n' >>"$tmp/tools"
    in_tree "$dir" "$1" ls-files -z -o -X "$tmp/tools" | sed -z -e '\,/$,d' -e 's,^,./,' | sort -z >"$tmp/excluded"
    copy_rules "$(in_base "$top")" && drop_ignored "$(in_base "$common")" "$tmp/rules" || return
    [ -s "$tmp/excluded" ] || return 0
    # It may have begun on another of the user's branches, with other rules.
    start=
    [ "$head" = "$nothing" ] || trace "$head"
    if [ -n "$start" ]; then
        rm -rf "$tmp/rules" && mkdir "$tmp/rules" && (
            export GIT_INDEX_FILE="$tmp/rules/.index"
            ask read-tree "$start" && ask ls-files -z -- ':(glob)**/.gitignore' |
                in_tree "$dir" "$tmp/rules" -c core.sparseCheckout=false checkout-index -z --stdin
        ) && drop_ignored "$(in_base "$common")" "$tmp/rules" || return
    fi
    in_tree "$dir" "$1" update-index -z --add --stdin <"$tmp/excluded"
}

# files_tree FILES: after take_index.
files_tree() {
    in_tree "$dir" "$1" -c core.quotePath=false ls-files -s >"$tmp/entries" || return
    # Git would not look at a file that is assumed to be unchanged, nor into a submodule that is not checked out.
    in_tree "$dir" "$1" ls-files -v -z | sed -zn 's/^[a-z] //p' >"$tmp/assumed"
    [ ! -s "$tmp/assumed" ] || in_tree "$dir" "$1" update-index -z --no-assume-unchanged --stdin <"$tmp/assumed" || return
    sed -n 's/^160000 [^\t]*\t//p' "$tmp/entries" | while IFS= read -r module; do
        [ -e "$1/$module/.git" ] || [ -z "$(ls -A "$1/$module" 2>/dev/null)" ] ||
            in_tree "$dir" "$1" update-index --force-remove -- "$module"
    done
    # What a build leaves in a clone that it fetched is not in the clone's ignore rules.
    which=-A
    case $role${has_origin:-}:$1 in
    doubtful*) is_copy || which=-u ;;
    madeyes:"$project"/*) which=-u ;;
    esac
    in_tree "$dir" "$1" add "$which" --sparse 2>"$tmp/complaints" || { cat "$tmp/complaints" >&2 && return 1; }
    # Git only warns of a folder that it cannot read.
    ! grep -a 'could not open directory' "$tmp/complaints" >&2 || return
    [ "$1" != "$files" ] || add_excluded "$1" || return
    in_tree "$dir" "$1" write-tree --missing-ok
}

find_uncommitted() {
    head=$(ask rev-parse -q --verify 'HEAD^{commit}') || head=$nothing
    earlier=$(in_base "$dir") tree=
    if [ "$role" = users ]; then
        take_index "$earlier"
        before=$(files_tree "$(in_base "$files")")
        take_index "$dir"
        tree=$(files_tree "$files")
        repository_top=$top top=$files
        piece files "$files" "$files" "$before" "$tree"
        top=$repository_top
    elif [ "$role" != reviewed ]; then
        take_index "$dir"
        [ "$role" != orphan ] || { rm -f "$tmp/index" && ask read-tree "$head"; }
        tree=$(files_tree "$files")
        if ! ask diff-tree --quiet --ignore-submodules=all "$head" "$tree"; then
            start=
            [ "$head" = "$nothing" ] || trace "$head"
            beneath=$head
            piece worktree "$files" "$files" "${start:-$nothing}" "$tree" 0 "$start"
            beneath=
        fi
    fi
    [ "$role" != orphan ] || return 0

    staged=$(index_tree "$dir")
    differing AMT "$head" "$staged" >"$tmp/counted"
    [ -s "$tmp/counted" ] || return 0
    # What the user had staged is theirs, and what the files have too is in the piece above.
    if [ -f "$earlier/index" ]; then
        tree=$(index_tree "$earlier")
    fi
    differing AMT "${tree:-$head}" "$staged" >"$tmp/counted"
    [ -s "$tmp/counted" ] || return 0
    piece staged "$files" "$dir" "$head" "$staged"
    mv "$tmp/counted" "$at/counted"
}

# A repository outside the project belongs at the project's top if they share a history, and otherwise under its own name.
place_in_project() {
    outside=$top top=$project/${top##*/}
    git rev-parse --resolve-git-dir "$base/.git" >/dev/null 2>&1 || return 0
    ! shares_history || top=$project
    ! ask config --get-regexp '^remote\..*\.url$' | cut -d' ' -f2- | grep -qFx -e "$project" -e "$project/." || top=$project
}

examine() {
    own=$dir
    common=$(ask rev-parse --path-format=absolute --git-common-dir)
    top=$(git config -f "$common/config" core.worktree) || top=..
    top=$(cd "$common" && realpath -m -- "$top")
    case $role:$top in
    *:"$project" | *:"$project"/*) ;;
    made:* | doubtful:*) place_in_project ;;
    *) ! grep -aqFx -- "$common" "$tmp/outside" || place_in_project ;;
    esac
    [ -z "${outside:-}" ] || printf '%s\n' "$common" >>"$tmp/outside"
    nothing=$(ask hash-object -w -t tree /dev/null)
    known=$tmp/known-$(printf %s "$common" | cksum | tr ' ' -)
    if ! grep -aqFx -- "$common" "$tmp/seen"; then
        dir=$common
        list_known
        # A repository that a build or a test made came from neither.
        [ "$role" != doubtful ] || [ -n "$has_origin" ] || return 0
        printf '%s\n' "$common" >>"$tmp/seen"
        list_tips
        find_stashes
        find_commits
        find_pulled
        find_other_refs
    fi
    dir=$own
    # A bare repository has no files.
    [ "$files" = "$dir" ] || find_uncommitted
}

while [ $# -gt 0 ]; do
    dir=$1 files=$2 role=$3 top=$project
    shift 3
    (
        set -e
        examine
    ) </dev/null 2>"$tmp/said"
    # shellcheck disable=SC2181 # As a condition, the subshell would not stop at an error.
    if [ $? != 0 ]; then
        describe unknown "${files:-$dir}" "$dir" 0 '' '' || exit
        tail -n 1 "$tmp/said" >"$at/problem"
    fi
done
