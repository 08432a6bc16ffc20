#include "core/files/review/draft.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"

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

std::set<std::string> pathsOf(const std::vector<review::Row>& rows)
{
    std::set<std::string> paths;
    for (const auto& row : rows)
        paths.insert({row.path, row.source()});
    return paths;
}

Drafts::Drafts(review::Trees& trees, std::string branch, sys::Environment environment, Filters filters)
    : m_trees(trees), m_branch(std::move(branch)), m_environment(std::move(environment)), m_filters(filters),
      m_scratch(trees.context.file("branch"))
{}

Drafts::~Drafts()
{
    ignore(sys::removeTree(m_scratch));
}

Result<> Drafts::begin(const git::Command& git, const Base& base, const std::vector<review::Row>& rows)
{
    TRY(sys::removeTree(m_scratch));
    return beginOne({}, git, base, pathsOf(rows));
}

Result<> Drafts::beginSubmodule(const std::string& checkout, const std::string& commit, bool isNew,
                                const std::set<std::string>& paths)
{
    const auto git =
        TRY(git::Command::in(sys::joinPath(m_trees.context.workspace.project, checkout), m_environment));
    const auto tip = TRY(git.tipOf(m_branch));
    if (tip.empty() && git.commitOf(commit).empty())
        return fail(Error::Code::State, text::visible(checkout) + " no longer has the commit " +
                                            commit.substr(0, 12) +
                                            " that the sandbox is on; update the sandbox, and export again");
    const bool begins =
        tip.empty() || (isNew && git::holdsWork(TRY(git.storingIn(scratchFile("tried"))), commit, tip));
    return beginOne(checkout, git, {.tip = tip, .parent = begins ? commit : tip, .isNew = begins}, paths);
}

Result<> Drafts::beginOne(const std::string& checkout, const git::Command& git, const Base& base,
                          const std::set<std::string>& paths)
{
    const auto workTree = sys::joinPath(folder(), checkout);
    TRY(sys::makeFolders(workTree));
    const auto gitFolder = TRY(git.word({"rev-parse", "--absolute-git-dir"}));
    const auto scratch = (m_filters == Filters::Run ? git : git.withoutFilters())
                             .at(workTree)
                             .with("GIT_DIR", gitFolder)
                             .with("GIT_WORK_TREE", workTree)
                             .with("GIT_INDEX_FILE", scratchFile("index-" + std::to_string(all.size())));
    all.push_back({checkout, git, scratch, base.tip, base.parent});
    TRY(scratch.run({"read-tree", base.parent.empty() ? "--empty" : base.parent}));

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
            TRY(beginSubmodule(path, line.substr(7, line.find(' ', 7) - 7), base.isNew, paths));
    }
    TRY(scratch.run({"-c", "core.symlinks=true", "checkout-index", "-z", "--stdin"},
                    git::nulSeparated(files)));
    return {};
}

Result<> Drafts::convert(const std::map<std::string, review::Version*>& files, const std::string& name)
{
    const auto top = scratchFile(name);
    std::map<const Draft*, std::vector<std::string>> names;
    for (const auto& [path, version] : files) {
        auto state = TRY(m_trees.contents.store(*version));
        state.mode = S_IFREG | 0600;
        const auto parent = sys::joinPath(top, sys::parentPath(path));
        TRY(sys::makeFolders(parent));
        TRY(m_trees.context.blobs.materialise(state, TRY(sys::openFolder(parent)).get(),
                                              sys::baseName(path)));
        const auto* owner = ownerOf(path);
        names[owner].push_back(inside(owner->checkout, path));
    }
    for (const auto& [draft, list] : names) {
        const auto workTree = sys::joinPath(top, draft->checkout);
        const auto git = TRY(draft->scratch.storingIn(scratchFile("converted")))
                             .at(workTree)
                             .with("GIT_WORK_TREE", workTree)
                             .with("GIT_INDEX_FILE", top + ".index");
        // With the commit's index, since `text=auto` leaves alone a file that was committed with CRs.
        TRY(git.run({"read-tree", draft->parent}));
        TRY(git.run({"-c", "core.safecrlf=false", "update-index", "--add", "--replace", "-z", "--stdin"},
                    git::nulSeparated(list)));
        for (const auto& file : list)
            TRY(sys::removeTree(sys::joinPath(workTree, file)));
        TRY(git.run({"checkout-index", "-z", "--stdin"}, git::nulSeparated(list)));
    }
    auto& converted = m_converted.emplace_back(TRY(tree::Tree::ofFolder(top, nullptr)));
    for (const auto& [path, version] : files) {
        const auto mode = version->mode;
        *version = TRY(review::Version::in(converted, path));
        version->mode = mode;
    }
    return {};
}

Result<std::set<std::string>> Drafts::filtered(const std::set<std::string>& paths) const
{
    std::map<const Draft*, std::vector<std::string>> names;
    for (const auto& path : paths)
        names[ownerOf(path)].push_back(inside(ownerOf(path)->checkout, path));
    std::set<std::string> found;
    for (const auto& [draft, list] : names) {
        const auto fields =
            text::split(TRY(draft->scratch.run({"check-attr", "--cached", "-z", "--stdin", "filter"},
                                               git::nulSeparated(list))),
                        '\0');
        for (std::size_t at = 0; at + 2 < fields.size(); at += 3)
            if (fields[at + 2] != "unspecified" && fields[at + 2] != "unset")
                found.insert(sys::joinPath(draft->checkout, fields[at]));
    }
    return found;
}

Result<std::vector<review::Row>> Drafts::asCheckedOut(std::vector<review::Row> rows)
{
    auto committed = TRY(tree::Tree::ofFolder(folder(), nullptr));
    std::map<std::string, review::Version*> before;
    std::map<std::string, review::Version*> after;
    const auto opaque = m_filters == Filters::Skip ? TRY(filtered(pathsOf(rows))) : std::set<std::string>();
    for (auto& row : rows) {
        const auto ours = TRY(review::Version::in(committed, row.source()));
        if (!ours.isFile() || TRY(m_trees.contents.sameContent(ours, row.before)))
            continue;
        // Only the filter could say whether the commit has another file.
        if (opaque.contains(row.source())) {
            row.before = ours;
            continue;
        }
        if (row.before.isFile())
            before[row.source()] = &row.before;
        if (row.after.isFile())
            after[row.path] = &row.after;
    }
    if (!before.empty())
        TRY(convert(before, "before"));
    if (!after.empty())
        TRY(convert(after, "after"));
    return rows;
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
