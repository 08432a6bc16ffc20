#include "core/setup/blueprint/project_layer.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/json.h"
#include "core/files/tree/copy.h"
#include "core/files/workspace/ignoring.h"
#include "core/setup/blueprint/files.h"

#include <map>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::blueprint {
namespace {

/// Signatures by path. An empty one stands for a file that is gone.
using Covered = std::map<std::string, std::string>;

/// Finds the files of the frozen copy that one layer keeps from being seen. It enters only folders that
/// both have.
class CoverScan {
public:
    static Result<Covered> of(const std::string& item, const std::vector<std::string>& frozen,
                              const std::string& project)
    {
        auto layers = frozen;
        layers.insert(layers.begin(), item + "/project");
        auto below = TRY(tree::Tree::ofLayers(frozen, nullptr));
        CoverScan scan(std::move(below), TRY(tree::Tree::ofLayers(layers, nullptr)), project);
        TRY(scan.enter(""));
        return std::move(scan.m_covered);
    }

private:
    CoverScan(tree::Tree frozen, tree::Tree stacked, const std::string& project)
        : m_frozen(std::move(frozen)), m_stacked(std::move(stacked)),
          m_git(project, {}, [this](const std::string& path) { return m_frozen.readIfFile(path, 1 << 30); })
    {}

    Result<> enter(const std::string& folder)
    {
        const bool merged = TRY(m_stacked.showsLower(folder));
        for (const auto& name : TRY(merged ? m_stacked.topNames(folder) : m_frozen.names(folder))) {
            const std::string path = sys::joinPath(folder, name);
            const auto node = TRY(m_frozen.find(path));
            if (S_ISDIR(node.mode) && !m_git.isIgnored(path, true))
                TRY(enter(path));
            else if (S_ISREG(node.mode) || S_ISLNK(node.mode))
                m_covered[path] = TRY(signatureOf(m_frozen, path, node));
        }
        return {};
    }

    tree::Tree m_frozen;
    tree::Tree m_stacked;
    workspace::Ignoring m_git;
    Covered m_covered;
};

/// Git's own files must stay the user's, or their later commits would be mixed with older state. Only
/// submodules that set-up fetched are kept.
Result<> dropGitState(const std::string& layer)
{
    const std::string git = layer + "/.git";
    const std::string aside = sys::parentPath(layer) + "/modules";
    const auto folder = sys::openAt(AT_FDCWD, git, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    const bool hasModules = folder && ::renameat(folder->get(), "modules", AT_FDCWD, aside.c_str()) == 0;
    TRY(sys::removeTree(git));
    if (!hasModules)
        return {};
    TRY(sys::makeFolders(git, 0755));
    return check(::rename(aside.c_str(), (git + "/modules").c_str()), "keeping the submodules");
}

Result<Covered> readCovered(const std::string& item)
{
    const Json stored = TRY(text::decodeJson(TRY(sys::readFile(item + "/covered.json", 1 << 30))));
    Covered covered;
    for (const auto& entry : stored.items())
        covered[entry.key()] = entry.value().is_string() ? entry.value().get<std::string>() : "";
    return covered;
}

/// Where the user's version has to show. The topmost layer that covers a path decides, since it saw the
/// user's files last.
Result<Covered> editedSince(const std::vector<std::string>& frozen, const std::vector<std::string>& items,
                            const std::string& project)
{
    auto copy = TRY(tree::Tree::ofLayers(frozen, nullptr));
    Covered decided;
    Covered edited;
    for (const auto& item : items) {
        auto then = TRY(readCovered(item));
        auto now = TRY(CoverScan::of(item, frozen, project));
        for (const auto& [path, signature] : then)
            if (!now.contains(path) && TRY(copy.find(path)).mode == 0)
                now[path] = "";
        for (const auto& [path, signature] : now)
            if (decided.emplace(path, signature).second && then[path] != signature)
                edited[path] = signature;
    }
    return edited;
}

Result<> layEdits(const std::string& layer, const Covered& edited, const std::vector<std::string>& frozen,
                  const std::vector<std::string>& over)
{
    auto copy = TRY(tree::Tree::ofLayers(frozen, nullptr));
    auto made = TRY(tree::Tree::ofLayers(over, nullptr));
    TRY(sys::makeFolders(layer, 0755));
    for (const auto& [path, signature] : edited) {
        // The user may have a file or a link now where the folder above was.
        bool hasPlace = true;
        for (auto above = sys::parentPath(path); !above.empty(); above = sys::parentPath(above))
            hasPlace = hasPlace && !edited.contains(above);
        if (signature.empty() && (!hasPlace || TRY(made.find(path)).mode == 0))
            continue;
        const std::string parent = sys::joinPath(layer, sys::parentPath(path));
        TRY(sys::makeFolders(parent, 0755));
        const auto folder = TRY(sys::openFolder(parent));
        if (signature.empty())
            TRY(tree::makeWhiteout(folder.get(), sys::baseName(path)));
        else
            TRY(copyEntry(copy, path, TRY(copy.find(path)), folder.get(), sys::baseName(path)));
    }
    return {};
}

} // namespace

Result<> noteCovered(const std::string& draft, const std::vector<std::string>& frozen,
                     const std::string& project)
{
    TRY(dropGitState(draft + "/project"));
    const Json covered = TRY(CoverScan::of(draft, frozen, project));
    return sys::writeFileAt(AT_FDCWD, draft + "/covered.json", text::encodeJson(covered), 0600);
}

Result<std::vector<std::string>> layersOver(const std::vector<std::string>& frozen,
                                            const std::vector<std::string>& items, const std::string& project)
{
    std::vector<std::string> over;
    over.reserve(items.size() + 1);
    for (const auto& item : items)
        over.push_back(item + "/project");
    const auto edited = TRY(editedSince(frozen, items, project));
    if (edited.empty())
        return over;

    // Named by its content, so that sandboxes of the same files share it.
    const std::string layer =
        items.front() + "/edits/" + digest::sha256(text::encodeJson(edited)).substr(0, 24);
    if (!sys::exists(layer)) {
        const std::string draft = layer + '-' + sys::randomHex(4);
        auto laid = layEdits(draft, edited, frozen, over);
        if (laid)
            laid = check(::syncfs(sys::openFolder(draft).value_or(sys::UniqueFd()).get()), "saving", layer);
        if (laid && ::rename(draft.c_str(), layer.c_str()) < 0 && errno != ENOTEMPTY)
            laid = failErrno("saving", layer);
        ignore(sys::removeTree(draft));
        TRY(std::move(laid));
    }
    over.insert(over.begin(), layer);
    return over;
}

} // namespace paddock::blueprint
