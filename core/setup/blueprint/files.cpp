#include "core/setup/blueprint/files.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/files/tree/copy.h"

#include <array>
#include <unistd.h>

namespace paddock::blueprint {

Result<std::string> signatureOf(tree::Tree& tree, const std::string& path, const tree::Node& node)
{
    if (S_ISLNK(node.mode))
        return "link " + TRY(tree.read(path, node, 8192));
    if (!S_ISREG(node.mode))
        return "other";
    const auto file = TRY(tree.open(path, node));
    digest::Sha256 hash;
    std::string buffer(64 << 10, '\0');
    for (;;) {
        const auto got = sys::retry([&] { return ::read(file.get(), buffer.data(), buffer.size()); });
        TRY(check(got, "reading a file"));
        if (got == 0)
            return ((node.mode & S_IXUSR) != 0 ? "program " : "file ") + hash.finish();
        hash.add({buffer.data(), static_cast<std::size_t>(got)});
    }
}

Result<> copyEntry(tree::Tree& tree, const std::string& path, const tree::Node& node, int folder,
                   const std::string& name)
{
    const std::string shown = text::visible(path);
    if (S_ISLNK(node.mode)) {
        const auto target = TRY(tree.read(path, node, 8192));
        TRY(check(::symlinkat(target.c_str(), folder, name.c_str()), "linking", shown));
    } else {
        const auto from = TRY(tree.open(path, node));
        const auto to = TRY(sys::openAt(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW, 0600));
        TRY(tree::copyContent(from.get(), to.get()));
        TRY(check(::fchmod(to.get(), node.mode & 0777), "copying", shown));
    }
    const std::int64_t mtime = std::max<std::int64_t>(node.mtime, 0);
    const timespec time{mtime / 1'000'000'000, mtime % 1'000'000'000};
    return check(::utimensat(folder, name.c_str(), std::array{time, time}.data(), AT_SYMLINK_NOFOLLOW),
                 "copying", shown);
}

} // namespace paddock::blueprint
