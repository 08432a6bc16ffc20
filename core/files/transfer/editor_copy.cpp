#include "core/files/transfer/editor_copy.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/review/flagging.h"
#include "core/files/review/seen.h"
#include "core/files/transfer/deliver.h"
#include "core/files/tree/copy.h"

#include "core/files/tree/stamp.h"
#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace paddock::inbound {
namespace {

constexpr std::string_view copyListMagic = "paddock editor copy 1";
/// A larger file is nothing to edit by hand.
constexpr std::uint64_t largestCopied = 64 << 20;

std::string editorFolder(const workspace::Workspace& workspace)
{
    return workspace.folder + "/editor";
}

std::string outdatedMark(const workspace::Workspace& workspace)
{
    return editorFolder(workspace) + "/outdated";
}

bool isEditorsOwnFile(std::string_view name)
{
    return name.ends_with('~') || name.starts_with(".#") || (name.starts_with('#') && name.ends_with('#')) ||
           name.ends_with(".kate-swp") || name.starts_with(".goutputstream-") || name == "4913" ||
           (name.starts_with('.') && name.size() > 4 && name.substr(name.size() - 4).starts_with(".sw"));
}

/// The copy, and for each of its files what it last had in common with the sandbox.
class Copy {
public:
    Copy(review::Trees& trees, const review::Access& access)
        : m_trees(trees), m_access(access), m_own(editorFolder(trees.context.workspace)),
          m_folder(m_own + "/copy/" + sys::baseName(trees.context.workspace.project)),
          m_blobs(m_own + "/blobs"), m_flagger(trees)
    {}

    const std::string& folder() const { return m_folder; }

    Result<> load()
    {
        // Without the list a half-made copy cannot have been shown, and without the copy nothing was deleted.
        if (!sys::exists(m_own + "/list") || !sys::isFolder(m_folder)) {
            TRY(sys::removeTree(m_own));
            return sys::makeFolders(m_folder);
        }
        const auto fields = text::split(TRY(sys::readFile(m_own + "/list", 1 << 30)), '\0');
        if (fields.empty() || fields[0] != copyListMagic)
            return fail(Error::Code::State, m_own + "/list is damaged; your edits are in " + m_folder);
        for (std::size_t at = 1; at + 2 < fields.size(); at += 3)
            m_files[fields[at]] = {journal::decode(fields[at + 1]), fields[at + 2]};
        return {};
    }

    Result<> save()
    {
        std::string list = std::string(copyListMagic) + '\0';
        std::set<std::string> blobs;
        for (const auto& [path, file] : m_files) {
            list += path + '\0' + journal::encode(file.common) + '\0' + file.stamp + '\0';
            blobs.insert(file.common.blob);
        }
        TRY(m_blobs.sync());
        TRY(sys::replaceFile(m_own + "/list", list));
        return m_blobs.keepOnly(blobs);
    }

    Result<std::vector<std::string>> carry()
    {
        auto copy = TRY(tree::Tree::ofFolder(m_folder, nullptr));
        std::vector<review::Row> rows;
        std::set<std::string> present;
        bool restamped = false;
        TRY(walk(copy, nullptr, [&](const review::Version& now) -> Result<> {
            present.insert(now.path);
            const auto known = m_files.find(now.path);
            if (known != m_files.end() ? known->second.stamp == tree::stampOf(now.node)
                                       : isEditorsOwnFile(sys::baseName(now.path)))
                return {};
            auto then = TRY(common(now.path));
            if (!TRY(m_trees.contents.same(then, now))) {
                rows.push_back({now.path, {}, std::move(then), now});
            } else {
                known->second.stamp = trustedStamp(now);
                restamped = true;
            }
            return {};
        }));
        for (const auto& [path, file] : m_files)
            if (!present.contains(path) && !hasContent(journal::State{TRY(copy.find(path)).mode}))
                rows.emplace_back(review::Row{path}).before = TRY(common(path));

        TRY(m_trees.judged());
        std::vector<std::string> carried;
        if (!rows.empty())
            TRY(merge(copy, rows));
        for (const auto& row : rows) {
            carried.push_back(row.path);
            if (row.after.exists())
                TRY(note(row.after, row.after));
            else
                m_files.erase(row.path);
        }
        if (restamped || !rows.empty())
            TRY(save());
        return carried;
    }

    /// Returns what was left out. A file that the user has saved since carry() is left alone.
    Result<std::vector<std::string>> refresh()
    {
        std::vector<std::string> left;
        std::map<std::string, review::Version> wanted;
        TRY(walk(m_trees.sandbox, &left, [&](const review::Version& now) -> Result<> {
            if (now.size <= largestCopied)
                wanted.emplace(now.path, now);
            return {};
        }));
        TRY(m_trees.judged());
        auto root = TRY(tree::Root::at(m_folder, nullptr));
        const auto isEdited = [&](const std::string& path) -> Result<bool> {
            auto copy = TRY(tree::Tree::ofFolder(m_folder, nullptr));
            const auto then = TRY(common(path));
            return !TRY(m_trees.contents.same(then, TRY(review::Version::in(copy, path))));
        };
        for (auto file = m_files.begin(); file != m_files.end();) {
            const auto& path = file->first;
            if (wanted.contains(path) || TRY(isEdited(path))) {
                ++file;
                continue;
            }
            ::unlinkat(TRY(root.folder(sys::parentPath(path))), sys::baseName(path).c_str(), 0);
            for (auto folder = sys::parentPath(path);
                 !folder.empty() && ::unlinkat(root.fd(), folder.c_str(), AT_REMOVEDIR) == 0;)
                folder = sys::parentPath(folder);
            root.forget();
            file = m_files.erase(file);
        }
        for (const auto& [path, now] : wanted) {
            if (m_files.contains(path)
                    ? TRY(m_trees.contents.same(TRY(common(path)), now)) || TRY(isEdited(path))
                    : root.stat(path).has_value())
                continue;
            // A file that the agent has just removed, or that a file of the user's is in the way of, waits.
            if (const auto placed = place(root, now); !placed && !tree::isAbsence(placed.error()))
                return fail(placed.error());
        }
        TRY(sys::passPointOfNoReturn());
        TRY(save());
        TRY(sys::removeTree(outdatedMark(m_trees.context.workspace)));
        return left;
    }

    /// Up to `most` files that carry() has passed over, and that are nowhere else.
    Result<std::vector<std::string>> strays(std::size_t most)
    {
        auto copy = TRY(tree::Tree::ofFolder(m_folder, nullptr));
        std::vector<std::string> found;
        std::vector<std::string> folders{""};
        for (std::size_t at = 0; at < folders.size(); ++at) {
            for (const auto& name : TRY(copy.names(folders[at]))) {
                const auto path = sys::joinPath(folders[at], name);
                const auto now = TRY(review::Version::in(copy, path));
                if (now.isFolder())
                    folders.push_back(path);
                const auto known = m_files.find(path);
                if (!now.hasContent() ||
                    (known != m_files.end() ? known->second.stamp == tree::stampOf(now.node)
                                            : isEditorsOwnFile(name)))
                    continue;
                if (!TRY(m_trees.contents.same(TRY(common(path)), now)))
                    found.push_back(path);
                if (found.size() == most)
                    return found;
            }
        }
        return found;
    }

private:
    struct File {
        journal::State common; ///< With no blob, it is the base's file.
        std::string stamp;     ///< Of the copy when it was last seen to hold that.
    };

    static std::string trustedStamp(const review::Version& version)
    {
        return tree::isRacy(version.node.ctime, tree::fileClock()) ? "racy" : tree::stampOf(version.node);
    }

    bool runsByItself(const review::Version& version)
    {
        auto found = m_flagger.apartFromInstalls({version.path, {}, {}, version});
        // An editor is where those are settled.
        std::erase_if(found, [](const auto& flag) { return flag.id == "conflict-markers"; });
        return flags::holdingBack(found) != nullptr;
    }

    Result<> walk(tree::Tree& tree, std::vector<std::string>* left,
                  const std::function<Result<>(const review::Version&)>& visit)
    {
        for (std::vector<std::string> folders{""}; !folders.empty();) {
            TRY(sys::checkCancelled());
            const auto folder = std::move(folders.back());
            folders.pop_back();
            for (const auto& name : TRY(tree.names(folder))) {
                const auto path = sys::joinPath(folder, name);
                const auto version = TRY(review::Version::in(tree, path));
                if (!(version.hasContent() || version.isFolder()) || path.size() > 2048 ||
                    m_trees.isSealed(path) || m_trees.isIgnored(path, version.isFolder()))
                    continue;
                if (version.isFolder())
                    folders.push_back(path);
                else if ((!left && m_files.contains(path)) || !runsByItself(version))
                    TRY(visit(version));
                else if (left)
                    left->push_back(path);
            }
        }
        return {};
    }

    Result<review::Version> common(const std::string& path)
    {
        const auto known = m_files.find(path);
        if (known == m_files.end())
            return review::Version();
        const auto& state = known->second.common;
        if (state.blob.empty())
            return review::Version::in(m_trees.base, path);
        // A large file is only ever compared by its hash.
        if (state.size > review::largestCompared)
            return review::Version::of(state);
        return review::Version::of(state.mode, TRY(m_blobs.read(state.blob, state.size)));
    }

    /// Records that the copy's file `inCopy` is in step with the sandbox. `source` is where it came from.
    Result<> note(const review::Version& inCopy, const review::Version& source)
    {
        journal::State state{inCopy.mode, inCopy.size};
        if (source.tree != &m_trees.sandbox || source.node.layer == 0 || source.mode != inCopy.mode)
            state.blob = TRY(m_blobs.add(TRY(m_trees.contents.read(inCopy, UINT64_MAX))));
        m_files[inCopy.path] = {std::move(state), trustedStamp(inCopy)};
        return {};
    }

    Result<> place(tree::Root& root, const review::Version& source)
    {
        const auto& path = source.path;
        for (auto slash = path.find('/'); slash != std::string::npos && !root.folder(sys::parentPath(path));
             slash = path.find('/', slash + 1))
            ::mkdirat(TRY(root.folder(sys::parentPath(path.substr(0, slash)))),
                      sys::baseName(path.substr(0, slash)).c_str(), 0755);
        const auto temporary = m_own + "/new";
        ::unlink(temporary.c_str());
        if (source.isLink()) {
            TRY(check(::symlink(TRY(m_trees.contents.read(source)).c_str(), temporary.c_str()), "linking",
                      path));
        } else {
            const auto to = TRY(sys::openAt(AT_FDCWD, temporary, O_WRONLY | O_CREAT | O_EXCL, 0600));
            TRY(tree::copyContent(TRY(source.tree->open(path, source.node)).get(), to.get()));
            TRY(check(::fchmod(to.get(), (source.mode & 0777) | 0400), "copying", path));
        }
        const int parent = TRY(root.folder(sys::parentPath(path)));
        TRY(check(::renameat(AT_FDCWD, temporary.c_str(), parent, sys::baseName(path).c_str()), "copying",
                  path));
        auto copy = TRY(tree::Tree::ofFolder(m_folder, nullptr));
        return note(TRY(review::Version::in(copy, path)), source);
    }

    Result<> merge(tree::Tree& copy, const std::vector<review::Row>& rows)
    {
        review::PlanOptions options{.origin = review::originIn(copy), .intoSandbox = true};
        auto plan = TRY(makePlan(m_trees, m_trees.sandbox, rows, options));
        const bool overrides = !plan.conflicts.empty();
        for (const auto& conflict : plan.conflicts)
            options.resolutions[conflict.path] =
                conflict.canMark ? review::Resolution::Markers : review::Resolution::Project;
        if (overrides)
            plan = TRY(makePlan(m_trees, m_trees.sandbox, rows, options));
        const auto advice = "your edits are still in " + m_folder;
        TRY(refuseConflicts(m_trees, plan, advice));
        auto ledger = m_trees.context.ledger;
        TRY(keepOverridden(m_trees, plan, ledger));
        auto steps = TRY(stepsOf(m_trees, plan, advice));
        TRY(review::Seen(m_trees).keepThrough(rows, plan, review::Seen::Earlier::Forgotten));
        return deliver(m_trees, m_access, std::move(steps), std::move(ledger), Source::EditorCopy);
    }

    review::Trees& m_trees;
    const review::Access& m_access;
    std::string m_own;
    std::string m_folder;
    journal::Blobs m_blobs;
    review::Flagger m_flagger;
    std::map<std::string, File> m_files;
};

Result<std::vector<std::string>> carryOnly(review::Review& review, const review::Access& access)
{
    if (!hasCopy(review.context().workspace))
        return std::vector<std::string>();
    const auto trees = TRY(openForDelivery(review.context(), access));
    Copy copy(*trees, access);
    TRY(copy.load());
    return copy.carry();
}

Result<EditorCopy> refreshCopy(review::Review& review, const review::Access& access)
{
    const auto trees = TRY(openForDelivery(review.context(), access));
    Copy copy(*trees, access);
    TRY(copy.load());
    auto left = TRY(copy.refresh());
    std::ranges::sort(left);
    return EditorCopy{copy.folder(), std::move(left)};
}

Result<> refuseStrays(review::Review& review, const review::Access& access)
{
    constexpr std::size_t mostNamed = 10;
    const auto trees = TRY(openForDelivery(review.context(), access));
    Copy copy(*trees, access);
    TRY(copy.load());
    auto names = TRY(copy.strays(mostNamed + 1));
    if (names.empty())
        return {};
    for (auto& name : names)
        name = text::visible(name);
    if (names.size() > mostNamed)
        names.back() = "and more";
    return fail(Error::Code::State,
                "the copy stays open, since closing it would delete files that are not carried "
                "into the sandbox (" +
                    text::join(names, ", ") + "); move or delete them in " + text::visible(copy.folder()) +
                    " first");
}

} // namespace

bool hasCopy(const workspace::Workspace& workspace)
{
    return sys::exists(editorFolder(workspace) + "/list");
}

Result<> outdateCopy(const workspace::Workspace& workspace)
{
    return hasCopy(workspace) ? sys::replaceFile(outdatedMark(workspace), "") : Result<>();
}

Result<std::vector<std::string>> carryEdits(review::Review& review, const review::Access& access)
{
    auto carried = TRY(carryOnly(review, access));
    if (sys::exists(outdatedMark(review.context().workspace)))
        TRY(refreshCopy(review, access));
    return carried;
}

Result<EditorCopy> openCopy(review::Review& review, const review::Access& access)
{
    const auto& workspace = review.context().workspace;
    // Only a first copy can be given up half way. One that is in use has to agree with its list.
    if (hasCopy(workspace))
        TRY(sys::passPointOfNoReturn());
    auto carried = TRY(carryOnly(review, access));
    auto copy = refreshCopy(review, access);
    if (copy)
        copy->carried = std::move(carried);
    else if (!hasCopy(workspace))
        ignore(sys::removeTree(editorFolder(workspace)));
    return copy;
}

Result<std::vector<std::string>> closeCopy(review::Review& review, const review::Access& access)
{
    TRY(sys::passPointOfNoReturn());
    auto carried = TRY(carryOnly(review, access));
    if (hasCopy(review.context().workspace))
        TRY(refuseStrays(review, access));
    const auto own = editorFolder(review.context().workspace);
    TRY(sys::removeTree(own + "/list"));
    TRY(sys::removeTree(own));
    return carried;
}

} // namespace paddock::inbound
