#include "core/branch/draft.h"

#include "core/review/branches.h"
#include "core/review/commits.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <algorithm>

namespace paddock::branch {
namespace {

std::string inside(const std::string& checkout, const std::string& path)
{
    return path.substr(checkout.empty() ? 0 : checkout.size() + 1);
}

/// Whether one of `paths` is this path, lies beneath it or is a folder above it.
bool touches(const std::set<std::string>& paths, const std::string& path)
{
    if (const auto next = paths.lower_bound(path + '/'); next != paths.end() && tree::isBeneath(*next, path))
        return true;
    for (auto above = path; !above.empty(); above = sys::parentPath(above))
        if (paths.contains(above))
            return true;
    return false;
}

} // namespace

Drafts::Drafts(review::Look& look, std::string branch, sys::Environment environment)
    : m_look(look), m_branch(std::move(branch)), m_environment(std::move(environment)),
      m_scratch(look.context.file("branch"))
{}

Drafts::~Drafts()
{
    ignore(sys::removeTree(m_scratch));
}

Result<> Drafts::begin(const std::vector<review::Row>& rows)
{
    TRY(sys::removeTree(m_scratch));
    std::set<std::string> paths;
    for (const auto& row : rows)
        paths.insert({row.path, row.source()});
    return beginOne({}, review::startCommit(m_look, {}), paths);
}

Result<> Drafts::beginOne(const std::string& checkout, const std::string& start,
                          const std::set<std::string>& paths)
{
    const auto git =
        TRY(git::Command::in(sys::joinPath(m_look.context.workspace.project, checkout), m_environment));
    const auto tip = git.commitOf("refs/heads/" + m_branch);
    if (!tip.empty() && !m_look.context.ledger.branches.contains(m_branch))
        return fail(Error::Code::Exists,
                    "the branch " + text::visible(m_branch) +
                        " exists, and this sandbox did not make it; choose another name");
    TRY(git.checkNotCheckedOut(m_branch));
    // After a squash the old tip shares no history with what was merged, and would conflict with it.
    if (checkout.empty() && !tip.empty() && !start.empty() &&
        !git.run({"merge-base", "--is-ancestor", start, tip}) && !TRY(review::isUnmerged(m_look, m_branch)))
        return fail(Error::Code::State,
                    "the project already has work of the branch " + text::visible(m_branch) +
                        ", and the sandbox has been updated past it; choose a new branch name");

    const auto workTree = sys::joinPath(folder(), checkout);
    TRY(sys::makeFolders(workTree));
    const auto gitFolder = TRY(git.word({"rev-parse", "--absolute-git-dir"}));
    const auto scratch = git.at(workTree)
                             .with("GIT_DIR", gitFolder)
                             .with("GIT_WORK_TREE", workTree)
                             .with("GIT_INDEX_FILE", scratchFile("index-" + std::to_string(all.size())));
    const auto parent = tip.empty() ? start : tip;
    all.push_back({checkout, git, scratch, tip, parent});
    TRY(scratch.run({"read-tree", parent.empty() ? "--empty" : parent}));

    std::vector<std::string> files;
    // Each line is "MODE OBJECT STAGE\tPATH".
    for (const auto& line : text::split(TRY(scratch.run({"ls-files", "-s", "-z"})), '\0')) {
        const auto name = line.substr(line.find('\t') + 1);
        const auto path = sys::joinPath(checkout, name);
        if (!touches(paths, path))
            continue;
        if (!line.starts_with("160000 "))
            files.push_back(name);
        else if (paths.contains(path))
            return fail(Error::Code::Invalid,
                        "the submodule " + text::visible(path) + " cannot be replaced in a branch");
        else
            TRY(beginOne(path, line.substr(7, line.find(' ', 7) - 7), paths));
    }
    TRY(scratch.run({"-c", "core.symlinks=true", "checkout-index", "-z", "--stdin"},
                    git::nulSeparated(files)));
    return {};
}

const Draft* Drafts::ownerOf(const std::string& path) const
{
    const auto holds = [&](const Draft& draft) { return tree::isBeneath(path, draft.checkout); };
    return &*std::find_if(all.rbegin(), all.rend(), holds);
}

Result<> Drafts::writeTree(Draft& draft, const journal::Steps& steps)
{
    std::vector<std::string> gone;
    std::vector<std::string> written;
    for (const auto& step : steps) {
        if (ownerOf(step.path) != &draft)
            continue;
        if (hasContent(step.after))
            written.push_back(inside(draft.checkout, step.path));
        else if (hasContent(step.before))
            gone.push_back(inside(draft.checkout, step.path));
    }
    const auto& git = draft.scratch;
    TRY(git.run({"update-index", "--force-remove", "-z", "--stdin"}, git::nulSeparated(gone)));
    TRY(git.run({"-c", "core.fileMode=true", "-c", "core.symlinks=true", "update-index", "--add", "--replace",
                 "-z", "--stdin"},
                git::nulSeparated(written)));
    for (const auto& other : all)
        if (!other.checkout.empty() && ownerOf(other.checkout) == &draft)
            TRY(git.run({"update-index", "--cacheinfo", "160000", other.commit,
                         inside(draft.checkout, other.checkout)}));
    draft.tree = TRY(git.word({"write-tree"}));
    return {};
}

} // namespace paddock::branch
