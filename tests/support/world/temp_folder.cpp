#include "tests/support/world/temp_folder.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/bytes.h"
#include "tests/support/world/expect.h"

#include <algorithm>

namespace paddock::test {
namespace {

void describeInto(std::string& out, int dir, const std::string& prefix)
{
    auto entries = must(sys::listFolder(dir));
    std::ranges::sort(entries, {}, &sys::FolderEntry::name);
    for (const auto& entry : entries) {
        const auto mode = must(sys::statAt(dir, entry.name)).st_mode;
        out += text::visible(prefix + entry.name) + " " + std::to_string(mode) + " ";
        if (S_ISREG(mode))
            out += text::visible(must(sys::readFileAt(dir, entry.name)));
        else if (S_ISLNK(mode))
            out += text::visible(must(sys::readLinkAt(dir, entry.name)));
        out += '\n';
        if (S_ISDIR(mode))
            describeInto(out, must(sys::openBeneath(dir, entry.name, O_RDONLY)).get(),
                         prefix + entry.name + "/");
    }
}

} // namespace

TempFolder::TempFolder()
{
    const auto parent = sys::valueOf(sys::currentEnvironment(), "TMPDIR");
    m_path = must(sys::realPath(parent.empty() ? "/tmp" : parent)) + "/paddock-test-" + sys::randomHex(5);
    must(sys::makeFolders(m_path));
}

TempFolder::~TempFolder()
{
    ignore(sys::removeTree(m_path));
}

std::string TempFolder::path(std::string_view relative) const
{
    return sys::joinPath(m_path, relative);
}

std::string TempFolder::write(std::string_view relative, std::string_view content, mode_t mode) const
{
    auto full = path(relative);
    must(sys::makeFolders(sys::parentPath(full), 0755));
    must(sys::writeFileAt(AT_FDCWD, full, content, mode));
    must(check(::chmod(full.c_str(), mode), "setting the mode of", full));
    return full;
}

std::string TempFolder::mkdir(std::string_view relative) const
{
    must(sys::makeFolders(path(relative), 0755));
    return path(relative);
}

std::string TempFolder::read(std::string_view relative) const
{
    return must(sys::readFile(path(relative), 1 << 30));
}

bool TempFolder::has(std::string_view relative) const
{
    return sys::statAt(AT_FDCWD, path(relative)).has_value();
}

std::string describeTree(const std::string& path)
{
    std::string out;
    describeInto(out, must(sys::openFolder(path)).get(), "");
    return out;
}

} // namespace paddock::test
