#include "core/isolation/preload/preload.h"

#include "core/base/sys/files.h"

#include <linux/openat2.h>
#include <sys/statvfs.h>

namespace paddock::preload {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view libraryBytes =
#include "library.inc"
    ;

bool forbidsPrograms(std::string folder)
{
    struct statvfs status{};
    while (::statvfs(folder.c_str(), &status) < 0 && folder.size() > 1)
        folder = sys::parentPath(folder);
    return (status.f_flag & ST_NOEXEC) != 0;
}

} // namespace

std::map<std::string, std::string> etcFiles(const std::string& listed, const std::string& folder)
{
    if (forbidsPrograms(folder))
        return {};
    // Last, so that the others can wrap it as they would the C library.
    return {{"ld.so.preload", listed + '\n' + std::string(libraryPath) + '\n'},
            {sys::baseName(libraryPath), std::string(libraryBytes)}};
}

bool isNeededForMusl(int root)
{
    const auto has = [root](std::string_view path) {
        return sys::openResolved(root, std::string(path), O_PATH, RESOLVE_IN_ROOT).has_value();
    };
    return (has("/lib/ld-musl-x86_64.so.1") || has("/lib/ld-musl-aarch64.so.1")) && has(libraryPath);
}

void addForMusl(std::map<std::string, std::string>& environment)
{
    std::string& libraries = environment["LD_PRELOAD"];
    libraries.append(libraries.empty() ? "" : ":").append(libraryPath);
}

} // namespace paddock::preload
