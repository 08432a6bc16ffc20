#include "core/files/git_work/walk.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/words.h"

#include <dirent.h>
#include <filesystem>

namespace paddock::git_work {

Result<> walk(tree::Root& root, const std::string& top, const Visit& visit)
{
    for (std::vector<std::string> waiting{top}; !waiting.empty();) {
        TRY(sys::checkCancelled());
        const auto path = std::move(waiting.back());
        waiting.pop_back();
        const auto folder = root.folder(path);
        if (!folder && tree::isAbsence(folder.error()))
            continue;
        if (!folder)
            return fail(folder.error());
        auto entries = TRY(sys::listFolder(*folder));
        TRY(visit(path, entries));
        // Git cannot work at a longer path.
        for (const auto& entry : entries)
            if (entry.type == DT_DIR && path.size() + entry.name.size() < PATH_MAX)
                waiting.push_back(sys::joinPath(path, entry.name));
    }
    return {};
}

std::string linkedGitFolder(const std::string& folder, std::string_view text)
{
    constexpr std::string_view start = "gitdir: ";
    if (!text.starts_with(start) || text.contains('\0'))
        return {};
    return (std::filesystem::path(folder) / text::trim(text.substr(start.size())) / "")
        .lexically_normal()
        .parent_path();
}

std::string readSmall(tree::Root& root, const std::string& path)
{
    const auto file = root.openFile(path);
    return file ? sys::readAll(file->get(), 64 << 10).value_or("") : "";
}

} // namespace paddock::git_work
