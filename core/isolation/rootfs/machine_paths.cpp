#include "core/isolation/rootfs/machine_paths.h"

#include <array>
#include <climits>
#include <unistd.h>

namespace paddock::rootfs {

const MachinePaths::Entry& MachinePaths::lookUp(const std::string& path)
{
    const auto [entry, isNew] = m_known.try_emplace(path);
    if (isNew) {
        std::array<char, PATH_MAX> target;
        const auto size = ::readlink(path.c_str(), target.data(), target.size());
        entry->second = {size > 0 || errno == EINVAL,
                         {target.data(), static_cast<std::size_t>(std::max(size, 0L))}};
    }
    return entry->second;
}

MachinePaths::Resolved MachinePaths::resolve(const std::string& path,
                                             const std::function<bool(const std::string&)>& follow)
{
    if (!path.starts_with('/'))
        return {};
    Resolved result{.exists = true};
    std::string& real = result.path;
    std::string pending = path;
    int hops = 0;
    for (std::size_t at = 0; at < pending.size();) {
        const auto end = std::min(pending.find('/', at), pending.size());
        const auto part = std::string_view(pending).substr(at, end - at);
        at = end + 1;
        if (part == ".." && !real.empty())
            real.resize(real.rfind('/'));
        if (part.empty() || part == "." || part == "..")
            continue;
        real.append("/").append(part);
        if (!result.exists)
            continue;
        const Entry& entry = lookUp(real);
        result.exists = entry.exists;
        if (entry.link.empty() || (follow && !follow(real)))
            continue;
        if (++hops > 40)
            return {};
        result.passed[real] = entry.link;
        real.resize(entry.link.starts_with('/') ? 0 : real.rfind('/'));
        pending = entry.link + pending.substr(end);
        at = 0;
    }
    if (real.empty())
        real = "/";
    return result;
}

} // namespace paddock::rootfs
