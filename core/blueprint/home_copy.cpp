#include "core/blueprint/home_copy.h"

#include "core/blueprint/files.h"
#include "core/text/words.h"

#include <sys/file.h>
#include <unistd.h>

namespace paddock::blueprint {
namespace {

class HomeCopy {
public:
    HomeCopy(tree::Tree from, bool replaces) : m_from(std::move(from)), m_replaces(replaces) {}

    Result<> copy(const std::string& path, int parent)
    {
        const std::string name = sys::baseName(path);
        const auto node = TRY(m_from.find(path));
        const auto there = sys::statAt(parent, name);
        const bool bothFolders = S_ISDIR(node.mode) && there && S_ISDIR(there->st_mode);
        if (node.mode == 0 || (there && !bothFolders && !m_replaces))
            return {};
        if (there && !bothFolders)
            TRY(sys::removeTree(sys::joinPath(sys::fdPath(parent), name)));
        if (!S_ISDIR(node.mode)) {
            m_copied += std::to_string(node.mtime) + ' ' + path + '\0';
            // Under another name first, since a half-copied file would never be mended.
            const std::string partial = ".paddock-" + sys::randomHex(6);
            TRY(copyEntry(m_from, path, node, parent, partial));
            return check(::renameat(parent, partial.c_str(), parent, name.c_str()), "copying into the home");
        }
        if (!bothFolders)
            ::mkdirat(parent, name.c_str(), node.mode & 0777);
        const auto folder = TRY(sys::openBeneath(parent, name, O_PATH | O_DIRECTORY));
        if (bothFolders && (there->st_mode & S_IRWXU) != S_IRWXU)
            ::chmod(sys::fdPath(folder.get()).c_str(), there->st_mode | S_IRWXU);
        for (const auto& inner : TRY(m_from.names(path)))
            TRY(copy(sys::joinPath(path, inner), folder.get()));
        return {};
    }

    /// Each file's time and path, ended by a NUL.
    const std::string& copied() const { return m_copied; }

private:
    tree::Tree m_from;
    bool m_replaces;
    std::string m_copied;
};

void removeUnchanged(int kept, const std::string& copied)
{
    for (const auto& entry : text::split(copied, '\0')) {
        const std::string path = entry.substr(entry.find(' ') + 1);
        const auto parent = sys::openBeneath(kept, sys::parentPath(path), O_PATH | O_DIRECTORY);
        const auto there = parent ? sys::statAt(parent->get(), sys::baseName(path)) : fail(parent.error());
        if (there && entry.starts_with(std::to_string(tree::nanoseconds(there->st_mtim)) + ' '))
            ::unlinkat(parent->get(), sys::baseName(path).c_str(), 0);
    }
}

} // namespace

Result<> copyHomes(const std::vector<std::string>& homes, const std::string& kept)
{
    TRY(sys::makeFolders(kept));
    const auto top = TRY(sys::openFolder(kept));
    TRY(check(sys::retry([&] { return ::flock(top.get(), LOCK_EX); }), "locking", kept));
    const bool isNew = sys::readFileAt(top.get(), "copied-from").value_or("") != homes.front();
    if (isNew)
        removeUnchanged(top.get(), sys::readFileAt(top.get(), "copied", 1 << 30).value_or(""));
    HomeCopy copy(TRY(tree::Tree::ofLayers(homes, nullptr)), isNew);
    for (const char* name : {"home", "tool-homes", "offered"})
        TRY(copy.copy(name, top.get()));
    if (!isNew)
        return {};
    TRY(sys::writeFileAt(top.get(), "copied", copy.copied(), 0600));
    return sys::writeFileAt(top.get(), "copied-from", homes.front(), 0600);
}

} // namespace paddock::blueprint
