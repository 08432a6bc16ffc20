#include "app/unpack/unpacker.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <archive.h>
#include <archive_entry.h>
#include <array>
#include <dirent.h>
#include <linux/openat2.h>
#include <unistd.h>

namespace paddock::unpack {
namespace {

constexpr std::uint64_t mostEntries = 2'000'000;
constexpr std::uint64_t mostBytes = 32ULL << 30;
constexpr std::size_t deepestPath = 128;

using Reader = std::unique_ptr<archive, decltype(&::archive_read_free)>;

Reader newReader(int (*supportFormat)(archive*))
{
    Reader reader(::archive_read_new(), &::archive_read_free);
    for (const auto support : {supportFormat, ::archive_read_support_format_empty,
                               ::archive_read_support_filter_gzip, ::archive_read_support_filter_zstd,
                               ::archive_read_support_filter_xz, ::archive_read_support_filter_bzip2})
        support(reader.get());
    return reader;
}

/// Hashes a file as libarchive reads it, so that what is checked is what was unpacked.
struct HashedFile {
    int fd = -1;
    archive* decompressed = nullptr; ///< Read in place of `fd`, if set.
    digest::Sha256 hash;
    std::uint64_t length = 0;
    std::string buffer = std::string(256 << 10, '\0');

    ssize_t next()
    {
        if (length > 2 * mostBytes)
            return -1;
        const ssize_t got = decompressed ? ::archive_read_data(decompressed, buffer.data(), buffer.size())
                                         : ::read(fd, buffer.data(), buffer.size());
        const auto size = static_cast<std::size_t>(std::max<ssize_t>(got, 0));
        hash.add({buffer.data(), size});
        length += size;
        return got;
    }
};

la_ssize_t readHashed(archive* /*tar*/, void* data, const void** buffer)
{
    auto* file = static_cast<HashedFile*>(data);
    *buffer = file->buffer.data();
    return file->next();
}

std::unexpected<Error> damagedTar(archive* tar)
{
    const char* cause = ::archive_error_string(tar);
    return fail(Error::Code::Invalid,
                "it holds a damaged tar archive (" + text::visible(cause ? cause : "cut short") + ")");
}

/// Relative, with no empty or "." part.
Result<std::string> plainName(const char* written)
{
    const std::string_view name = written ? written : "";
    auto parts = text::split(name, '/');
    std::erase(parts, ".");
    if (name.size() > 4000 || parts.size() > deepestPath)
        return fail(Error::Code::Limit, "it holds a path of more than 4,000 bytes or 128 folders");
    if (std::ranges::count(parts, "..") > 0)
        return fail(Error::Code::Invalid,
                    "it holds the path " + text::visible(name) + ", which leaves its folder");
    return text::join(parts, "/");
}

Result<> removeEntry(int parent, const std::string& name)
{
    if (::unlinkat(parent, name.c_str(), 0) == 0 || errno == ENOENT)
        return {};
    return sys::removeTree(sys::joinPath(sys::fdPath(parent), name));
}

} // namespace

std::unexpected<Error> wrongDigest(const std::string& digest)
{
    return fail(Error::Code::Invalid, "its part " + text::visible(digest) +
                                          " does not match that digest; make or fetch the image again");
}

Result<> Unpacker::apply(int file, const std::string& digest, bool ofContent)
{
    const Reader raw = newReader(::archive_read_support_format_raw);
    if (archive_entry* whole = nullptr;
        ofContent && (::archive_read_open_fd(raw.get(), file, 256 << 10) != ARCHIVE_OK ||
                      ::archive_read_next_header(raw.get(), &whole) != ARCHIVE_OK))
        return damagedTar(raw.get());
    HashedFile input{file, ofContent ? raw.get() : nullptr};
    const Reader tar = newReader(::archive_read_support_format_tar);
    m_fresh.clear();
    auto unpacked = ::archive_read_open(tar.get(), &input, nullptr, readHashed, nullptr) == ARCHIVE_OK
                        ? readEntries(tar.get())
                        : damagedTar(tar.get());
    if (digest.empty() || (!unpacked && unpacked.error().code() == Error::Code::Limit))
        return unpacked;
    while (input.next() > 0) {
    }
    return "sha256:" + input.hash.finish() == digest ? unpacked : wrongDigest(digest);
}

Result<> Unpacker::readEntries(archive* tar)
{
    for (;;) {
        archive_entry* entry = nullptr;
        const int status = ::archive_read_next_header(tar, &entry);
        if (status == ARCHIVE_EOF)
            return {};
        // A warning is about a name that is not UTF-8, which is kept as it is.
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return damagedTar(tar);
        TRY(addEntry(tar, entry));
    }
}

Result<> Unpacker::count(std::uint64_t bytes)
{
    m_bytes += std::min(bytes, mostBytes + 1);
    if (++m_entries > mostEntries || m_bytes > mostBytes)
        return fail(Error::Code::Limit,
                    "it unpacks to more than 32 GB or 2,000,000 files; use a smaller image");
    return {};
}

Result<> Unpacker::addEntry(archive* tar, archive_entry* entry)
{
    TRY(count(::archive_entry_size(entry)));
    const std::string path = TRY(plainName(::archive_entry_pathname(entry)));
    if (path.empty())
        return {};
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    const std::string name = sys::baseName(path);
    for (auto above = path; !above.empty() && m_fresh.insert(above).second;)
        above = sys::parentPath(above);
    if (name.starts_with(".wh."))
        return applyWhiteout(parent.get(), path);
    if (const char* target = ::archive_entry_hardlink(entry))
        return addHardLink(TRY(plainName(target)), parent.get(), name);

    const auto type = ::archive_entry_filetype(entry);
    const auto found = sys::statAt(parent.get(), name);
    const bool staysFolder = type == AE_IFDIR && found && S_ISDIR(found->st_mode);
    if (found && !staysFolder)
        TRY(removeEntry(parent.get(), name));
    if (type == AE_IFREG)
        return addFile(tar, entry, parent.get(), name);
    if (const char* target = ::archive_entry_symlink(entry); target && type == AE_IFLNK)
        return check(::symlinkat(target, parent.get(), name.c_str()), "linking", text::visible(path));
    if (type != AE_IFDIR)
        return {};
    if (!staysFolder)
        TRY(check(::mkdirat(parent.get(), name.c_str(), 0700), "making", text::visible(path)));
    // With no capability, even uid 0 can use only what the owner's bits allow.
    const mode_t mode = (::archive_entry_perm(entry) & 01777) | S_IRWXU;
    return check(::fchmodat(parent.get(), name.c_str(), mode, 0), "making", text::visible(path));
}

Result<> Unpacker::addFile(archive* tar, archive_entry* entry, int parent, const std::string& name)
{
    const mode_t mode = (::archive_entry_perm(entry) & 0777) | S_IRUSR | S_IWUSR;
    const auto file = TRY(sys::openAt(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW, mode));
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    for (;;) {
        const int status = ::archive_read_data_block(tar, &block, &size, &offset);
        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK || offset < 0 ||
            offset > ::archive_entry_size(entry) - static_cast<la_int64_t>(size))
            return damagedTar(tar);
        TRY(check(::lseek(file.get(), offset, SEEK_SET), "writing", text::visible(name)));
        TRY(sys::writeAll(file.get(), {static_cast<const char*>(block), size}));
    }
    TRY(check(::ftruncate(file.get(), ::archive_entry_size(entry)), "writing", text::visible(name)));
    const timespec time{::archive_entry_mtime(entry), 0};
    return check(::futimens(file.get(), std::array{time, time}.data()), "writing", text::visible(name));
}

Result<> Unpacker::addHardLink(const std::string& target, int parent, const std::string& name)
{
    const auto from = openFolder(sys::parentPath(target));
    const auto found = from ? sys::statAt(from->get(), sys::baseName(target)) : fail(from.error());
    if (!found || S_ISDIR(found->st_mode))
        return fail(Error::Code::Invalid,
                    "it holds a hard link to " + text::visible(target) + ", which is no file of it");
    if (const auto present = sys::statAt(parent, name); present && present->st_ino == found->st_ino)
        return {};
    TRY(removeEntry(parent, name));
    return check(::linkat(from->get(), sys::baseName(target).c_str(), parent, name.c_str(), 0), "linking",
                 text::visible(name));
}

Result<> Unpacker::applyWhiteout(int parent, const std::string& path)
{
    const std::string name = sys::baseName(path).substr(4);
    const std::string folder = sys::parentPath(path);
    if (name == ".wh..opq")
        return removeOlder(parent, folder);
    if (name.empty() || name == "." || name == "..")
        return fail(Error::Code::Invalid,
                    "it holds the whiteout " + text::visible(path) + ", which leaves its folder");
    return m_fresh.contains(sys::joinPath(folder, name)) ? Result<>() : removeEntry(parent, name);
}

Result<> Unpacker::removeOlder(int folder, const std::string& path)
{
    const auto readable = TRY(sys::openBeneath(folder, ".", O_RDONLY | O_DIRECTORY));
    for (const auto& entry : TRY(sys::listFolder(readable.get()))) {
        const std::string inner = sys::joinPath(path, entry.name);
        if (!m_fresh.contains(inner))
            TRY(removeEntry(folder, entry.name));
        else if (entry.type == DT_DIR)
            TRY(removeOlder(TRY(sys::openBeneath(folder, entry.name, O_PATH | O_DIRECTORY)).get(), inner));
    }
    return {};
}

Result<sys::UniqueFd> Unpacker::openFolder(const std::string& path) const
{
    for (;;) {
        auto folder = sys::openResolved(m_root.get(), "./" + path, O_PATH | O_DIRECTORY,
                                        RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS);
        // The kernel gives up on a link with ".." whenever anything on the machine is renamed or mounted.
        if (folder || folder.error().errnum() != EAGAIN)
            return folder;
    }
}

Result<sys::UniqueFd> Unpacker::makeFolder(const std::string& path)
{
    if (auto folder = openFolder(path); folder || path.empty())
        return folder;
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    TRY(count(0));
    const int made = ::mkdirat(parent.get(), sys::baseName(path).c_str(), 0755);
    if (made < 0 && errno == EEXIST)
        return fail(Error::Code::Invalid,
                    "it puts files into " + text::visible(path) + ", which is no folder of it");
    TRY(check(made, "making a folder"));
    return openFolder(path);
}

} // namespace paddock::unpack
