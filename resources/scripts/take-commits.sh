# shellcheck shell=sh
# Runs in a sandbox that has a pack of the project's new commits, before the project's files are written.
# Works out the index and the refs that take the checkout on to those commits. It only adds objects: git
# changes copies, and Paddock writes those into the repository together with the files.
#
# Arguments: CHECKOUT GIT-FOLDER NEW-COMMIT LAST-COMMIT OPERATION [HIDDEN-PATH]...
# OPERATION is "inherited" if a merge or rebase that the sandbox was started in is to be given up.
#
# The first line of output is "ready", "busy", or why there is nothing to take the commits into. After
# "ready" comes each file: "own/PATH" or "common/PATH", a line with its old and its new size (-1 if it is
# absent), and the two contents.
set -e
checkout=$1 expected=$PWD/$2 new=$3 last=$4 operation=$5
shift 5
tab=$(printf '\t')

stop() {
    echo "$1"
    exit
}
# Nothing here is for hooks to see, and a partial clone must not ask for the network.
git() {
    GIT_NO_LAZY_FETCH=1 command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c protocol.allow=never \
        -c core.splitIndex=false -c splitIndex.sharedIndexExpire=never -c core.safecrlf=false "$@"
}
with_index() { (GIT_INDEX_FILE=$work/now/own/index && export GIT_INDEX_FILE && git "$@"); }
with_spare_index() { (GIT_INDEX_FILE=$work/spare && export GIT_INDEX_FILE && git -c core.sparseCheckout=false "$@"); }
commit() { git -c commit.gpgsign=false commit-tree -m "Update from the project" "$@"; }

# Prints the tree that has both the changes from $1 to $2 and those from $1 to $3. Where they conflict $3
# wins, except in the paths that the file $4 lists.
merge() {
    base=$(commit "$1^{tree}")
    if git merge-tree --write-tree "$(commit -p "$base" "$2^{tree}")" "$(commit -p "$base" "$3^{tree}")" \
        >"$work/merged" 2>/dev/null; then
        cat "$work/merged"
        return
    fi
    rm -f "$work/spare"
    with_spare_index read-tree -i -m --aggressive "$1" "$2" "$3"
    { with_spare_index ls-files -u && echo; } >"$work/unmerged"
    previous=''
    while IFS=$tab read -r entry path; do
        if [ "$path" != "$previous" ]; then
            [ -z "$previous" ] || settle "$previous" "$4"
            previous=$path older='' ours='' theirs=''
        fi
        case $entry in
        *1) older=${entry% *} ;;
        *2) ours=${entry% *} ;;
        *3) theirs=${entry% *} ;;
        esac
    done <"$work/unmerged" >"$work/settled"
    with_spare_index update-index --replace --index-info <"$work/settled"
    with_spare_index write-tree --missing-ok
}

# Prints the index entry that settles the path $1, whose sides are "MODE OBJECT" or empty.
settle() {
    winner=$theirs side=--theirs
    if grep -Fxq -e "$1" "$2"; then
        winner=$ours side=--ours
    fi
    printf '0 %s\t%s\n' "$empty" "$1"
    case $older/$ours/$theirs in
    100*/100*/100*)
        if git cat-file blob "${older#* }" >"$work/older" && git cat-file blob "${ours#* }" >"$work/ours" &&
            git cat-file blob "${theirs#* }" >"$work/theirs" &&
            git merge-file -q $side "$work/ours" "$work/older" "$work/theirs"; then
            winner="${winner% *} $(git hash-object -w --no-filters "$work/ours")"
        fi
        ;;
    esac
    [ -z "$winner" ] || printf '%s\t%s\n' "$winner" "$1"
}

copy() {
    [ -e "$2/$3" ] || return 0
    mkdir -p "$(dirname "$work/was/$1/$3")"
    cp -Rp "$2/$3" "$work/was/$1/$3"
}
size() { if [ -f "$1" ]; then wc -c <"$1"; else echo -1; fi; }

if ! cd "./$checkout" 2>/dev/null || ! own_folder=$(git rev-parse --absolute-git-dir 2>/dev/null) ||
    [ "$own_folder" != "$(cd "$expected" 2>/dev/null && pwd -P)" ]; then
    stop "the sandbox has no git that can read its repository"
fi
common_folder=$(cd "$(git rev-parse --git-common-dir)" && pwd -P)
git rev-list --quiet "$new" --not --all 2>/dev/null || stop "the sandbox's repository has lost their history"
if ! { git var GIT_COMMITTER_IDENT && git var GIT_AUTHOR_IDENT; } >/dev/null 2>&1; then
    export GIT_AUTHOR_NAME=Paddock GIT_COMMITTER_NAME=Paddock EMAIL=paddock@localhost
fi

# All that follows is worked out from these copies, or else is refused when they turn out to have changed.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
shared=common
[ "$common_folder" != "$own_folder" ] || shared=own
for name in HEAD index logs/HEAD reftable; do
    copy own "$own_folder" $name
done
[ $shared = own ] || copy common "$common_folder" reftable
if branch=$(git symbolic-ref -q HEAD); then
    copy $shared "$common_folder" "$branch"
    copy $shared "$common_folder" "logs/$branch"
fi
cp -Rp "$work/was" "$work/now"
own=$(git rev-parse -q --verify HEAD) || own=''
empty=$(git hash-object -w -t tree /dev/null)

busy=''
for state in MERGE_HEAD rebase-merge rebase-apply sequencer; do
    [ ! -e "$own_folder/$state" ] || busy=yes
done
for state in CHERRY_PICK_HEAD REVERT_HEAD; do
    ! git rev-parse -q --verify $state >/dev/null || busy=yes
done
[ -z "$busy" ] || [ "$operation" = inherited ] || stop busy

if [ -z "$own" ] || [ "$own" = "$last" ] || git merge-base --is-ancestor "$own" "$new"; then
    target=$new
elif git merge-base --is-ancestor "$new" "$own"; then
    target=$own
else
    # The agent has commits of its own. The files are merged from the last commit, so these are too: the
    # project's history may have been rewritten since, or cut short. Lines that conflict become uncommitted.
    from=$last
    git merge-base --is-ancestor "$last" "$own" 2>/dev/null || from=$(git merge-base "$own" "$new") || from=$empty
    tree=$(merge "$from" "$own" "$new" /dev/null)
    target=$(commit -p "$own" -p "$new" "$tree")
fi

# What is staged stays staged. In a conflict it wins only if no file has it, since the file is merged too.
with_index update-index -q --unmerged --refresh >/dev/null || :
with_index diff-files -0 --ignore-submodules=dirty --diff-filter=MDT >"$work/unstaged"
with_index diff-files -0 --diff-filter=A --name-only -z >"$work/intended"
cut -f2 "$work/unstaged" >"$work/only-staged"
if [ -n "$busy$(with_index ls-files -u)" ]; then
    # The index of a merge is given up with it, apart from what is in no file.
    rm -f "$work/spare"
    with_spare_index read-tree "${own:-$empty}"
    while IFS=$tab read -r entry path; do
        printf '%s\t%s\n' "$(echo "${entry#:}" | cut -d' ' -f1,3)" "$path"
    done <"$work/unstaged" | with_spare_index update-index --replace --index-info
    staged=$(with_spare_index write-tree --missing-ok)
else
    staged=$(with_index write-tree --missing-ok)
fi
tree=$target
if [ "$staged" != "$(git rev-parse "${own:-$empty}^{tree}")" ]; then
    tree=$(merge "${own:-$empty}" "$staged" "$target" "$work/only-staged")
fi
with_index reset -q "$tree" -- .
if [ -s "$work/intended" ]; then
    with_index --literal-pathspecs add -N -f --pathspec-from-file="$work/intended" --pathspec-file-nul || :
fi
if [ $# -gt 0 ]; then
    with_index --literal-pathspecs ls-files -z -- "$@" | with_index update-index -z --skip-worktree --stdin
fi

# The copies become a repository for as long as it takes to move HEAD.
mkdir -p "$work/now/$shared/refs"
[ $shared = own ] || echo ../common >"$work/now/own/commondir"
for name in config packed-refs shallow; do
    [ ! -e "$common_folder/$name" ] || cp "$common_folder/$name" "$work/now/$shared/"
done
(
    export GIT_DIR="$work/now/own" GIT_WORK_TREE="$PWD" GIT_OBJECT_DIRECTORY="$common_folder/objects"
    git update-ref -m "update from the project" HEAD "$target" "$own"
    if [ -n "$busy" ]; then
        git update-ref --no-deref -d CHERRY_PICK_HEAD
        git update-ref --no-deref -d REVERT_HEAD
    fi
)
cd "$work/now"
rm -f own/commondir $shared/config $shared/packed-refs $shared/shallow

echo ready
find . -type f | while IFS= read -r file; do
    printf '%s\n%d %d\n' "${file#./}" "$(size "../was/$file")" "$(size "$file")"
    [ ! -f "../was/$file" ] || cat "../was/$file"
    cat "$file"
done
