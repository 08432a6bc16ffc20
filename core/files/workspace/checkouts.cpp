#include "core/files/workspace/checkouts.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <charconv>

namespace paddock::workspace {

Result<git::Command> gitForAsking(const std::string& gitFolder, const std::string& top,
                                  const sys::Environment& environment)
{
    return TRY(git::Command::in(top, environment))
        .with("GIT_DIR", gitFolder)
        .with("GIT_WORK_TREE", top)
        .with("GIT_NO_REPLACE_OBJECTS", "1")
        .with("GIT_NO_LAZY_FETCH", "1")
        .with("GIT_ALLOW_PROTOCOL", "none");
}

Result<std::vector<std::string>> readObjects(const git::Command& git, const std::vector<std::string>& ids)
{
    std::vector<std::string> contents;
    if (ids.empty())
        return contents;
    const auto output = TRY(git.run({"cat-file", "--batch=%(objectsize)"}, text::join(ids, "\n") + '\n'));
    for (std::string_view rest = output; contents.size() < ids.size();) {
        std::size_t size = 0;
        const auto line = rest.substr(0, rest.find('\n'));
        if (std::from_chars(line.begin(), line.end(), size).ptr != line.end() ||
            line.size() + size + 2 > rest.size())
            return fail(Error::Code::State, "git lacks the object " + ids[contents.size()]);
        contents.emplace_back(rest.substr(line.size() + 1, size));
        rest.remove_prefix(line.size() + size + 2);
    }
    return contents;
}

const git::Index& Checkouts::Checkout::index()
{
    if (!read)
        read = git::Index::load(folders.own).value_or(git::Index());
    return *read;
}

Checkouts::Checkout* Checkouts::around(const std::string& path)
{
    for (auto folder = sys::parentPath(path);; folder = sys::parentPath(folder)) {
        const auto [known, isNew] = m_byFolder.try_emplace(folder);
        if (auto folders = isNew ? git::foldersOnDisk(sys::joinPath(m_project, folder)) : std::nullopt)
            known->second = Checkout{folder, std::move(*folders)};
        if (auto& checkout = known->second)
            return &*checkout;
        if (folder.empty())
            return nullptr;
    }
}

bool Checkouts::tracks(const std::string& path)
{
    auto* checkout = around(path);
    return checkout && checkout->index().tracks(checkout->inside(path));
}

} // namespace paddock::workspace
