# shellcheck shell=sh
# Runs in a sandbox, after the project's files and a pack of its new commits have been written there.
# Moves HEAD and the index on to those commits, and leaves every file as it is.
# Arguments: CHECKOUT NEW-COMMIT LAST-COMMIT [HIDDEN-PATH]...
set -e
cd "./$1"
new=$2 last=$3
shift 3

for state in MERGE_HEAD CHERRY_PICK_HEAD rebase-merge rebase-apply; do
    if [ -e "$(git rev-parse --git-path $state)" ]; then
        echo "a merge or rebase is under way" >&2
        exit 1
    fi
done

own=$(git rev-parse -q --verify HEAD) || own=$last
if [ "$own" = "$last" ] || git merge-base --is-ancestor "$own" "$new"; then
    target=$new
elif git merge-base --is-ancestor "$new" "$own"; then
    exit 0
else
    # The agent has commits of its own. If they do not merge, their changes are uncommitted work again.
    tree=$(git merge-tree --write-tree "$own" "$new") || tree="$new^{tree}"
    git var GIT_COMMITTER_IDENT >/dev/null 2>&1 ||
        export GIT_AUTHOR_NAME=Paddock GIT_COMMITTER_NAME=Paddock EMAIL=paddock@localhost
    target=$(git commit-tree -p "$own" -p "$new" -m "Update from the project" "$tree")
fi
git reset -q "$target"
if [ $# -gt 0 ]; then
    git --literal-pathspecs ls-files -z -- "$@" | git update-index -z --skip-worktree --stdin
fi
