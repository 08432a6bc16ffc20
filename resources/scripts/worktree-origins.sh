# shellcheck shell=sh
# Runs in a throw-away sandbox that has another sandbox's files. For each worktree, it checks out the commit that the
# worktree began on into a numbered folder, as `git worktree add` did then.
# Arguments: OUT GIT-FOLDER... See core/files/git_work/worktrees.cpp.
out=$1 count=0
shift
export LC_ALL=C GIT_ALLOW_PROTOCOL=none GIT_NO_REPLACE_OBJECTS=1 GIT_INDEX_FILE="$out/index"
ask() { git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false --git-dir="$dir" --work-tree=. "$@"; }

for dir; do
    # A file that git wrote then shows what the umask was.
    masked=$((0666 & ~0$(stat -c %a "$dir/commondir" || echo 644)))
    umask "$(printf %o $((masked & 077 | masked >> 2 & 011)))"
    mkdir "$out/$count" && cd "$out/$count" || exit
    count=$((count + 1))
    rm -f "$GIT_INDEX_FILE"
    first=$(ask rev-list -g HEAD -- | tail -n 1)
    ask read-tree --reset -u --no-recurse-submodules "${first:-HEAD}" || :
done </dev/null >/dev/null 2>&1
