#include "core/files/workspace/manifest.h"

#include "core/files/tree/root.h"

#include <algorithm>
#include <cstring>

namespace paddock::workspace {
namespace {

constexpr std::string_view manifestMagic = "paddock manifest 2";
static_assert(std::has_unique_object_representations_v<Facts>);

} // namespace

// The format is strings that end in NUL: the magic, the boot, the linked folders up to an empty one,
// then each path followed by its facts, up to an empty one.
Result<> Manifest::save(const std::string& path) const
{
    std::string out;
    const auto put = [&](std::string_view string) { out.append(string).push_back('\0'); };
    put(manifestMagic);
    put(bootId);
    std::ranges::for_each(linkedFolders, put);
    put("");
    for (const auto& entry : entries) {
        put(entry.path);
        out.append(reinterpret_cast<const char*>(&entry.facts), sizeof(Facts));
    }
    put("");
    return sys::replaceFile(path, out, 0600, sys::Durability::Unsynced);
}

Result<Manifest> Manifest::load(const std::string& path)
{
    const auto bytes = TRY(sys::readFile(path, std::size_t{4} << 30));
    std::string_view rest(bytes);
    bool whole = true;
    const auto take = [&] {
        const auto end = rest.find('\0');
        whole = whole && end != std::string_view::npos;
        const auto string = rest.substr(0, whole ? end : 0);
        rest.remove_prefix(whole ? end + 1 : 0);
        return string;
    };

    Manifest manifest;
    whole = take() == manifestMagic;
    manifest.bootId = take();
    for (auto folder = take(); !folder.empty(); folder = take())
        manifest.linkedFolders.emplace_back(folder);
    manifest.entries.reserve(rest.size() / (sizeof(Facts) + 24));
    for (auto name = take(); !name.empty(); name = take()) {
        whole = rest.size() > sizeof(Facts);
        if (!whole)
            break;
        std::memcpy(&manifest.entries.emplace_back(Entry{std::string(name)}).facts, rest.data(),
                    sizeof(Facts));
        rest.remove_prefix(sizeof(Facts));
    }
    if (!whole || !rest.empty())
        return fail(Error::Code::State, path + " is damaged");
    return manifest;
}

const Entry* Manifest::find(std::string_view path) const
{
    const auto found = std::ranges::lower_bound(entries, path, tree::PathOrder(), &Entry::path);
    return found != entries.end() && found->path == path ? &*found : nullptr;
}

bool stillHolds(const Facts& then, const Facts& now)
{
    if (then.mode != now.mode || then.treatment != now.treatment)
        return false;
    if (S_ISDIR(now.mode))
        return true;
    if (then.size != now.size || then.inode != now.inode)
        return false;
    // A link is the same file whatever its times say, and making one changes the ctime.
    return then.copy == Facts::Copy::Linked ||
           (!then.racy && then.mtime == now.mtime && then.ctime == now.ctime);
}

} // namespace paddock::workspace
