#include "core/files/review/contents.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/stamp.h"

namespace paddock::review {
namespace {

constexpr std::uint64_t largestHashedToShow = 64 << 20;

HashMemory::key_type keyOf(const tree::Node& node)
{
    return {node.inode, node.size, node.mtime, node.ctime};
}

Error stillBeingWritten(const Version& version)
{
    return {Error::Code::Conflict, text::visible(version.path) +
                                       " changed while it was being read, so nothing was written; try again"};
}

template <typename T>
Result<T> reading(const Version& version, Result<T> result)
{
    if (result)
        return result;
    if (tree::isAbsence(result.error()) || result.error().code() == Error::Code::Limit)
        return fail(stillBeingWritten(version));
    const int errnum = result.error().errnum();
    return fail(errnum ? Error::system(errnum, "reading", text::visible(version.path)) : result.error());
}

} // namespace

Result<Version> Version::in(tree::Tree& tree, const std::string& path)
{
    const auto node = TRY(tree.find(path));
    const auto mode = journal::plainMode(node.mode);
    return Version{mode, S_ISDIR(mode) ? 0 : node.size, &tree, path, node};
}

Version Version::of(const journal::State& state)
{
    return {.mode = state.mode, .size = state.size, .blob = state.blob};
}

Version Version::of(std::uint32_t mode, std::string bytes)
{
    const auto size = bytes.size();
    return {.mode = mode, .size = size, .bytes = std::make_shared<const std::string>(std::move(bytes))};
}

const std::string* Contents::recall(const Version& version) const
{
    for (const auto* memory : {&m_recent, static_cast<const HashMemory*>(&m_memory)})
        if (const auto found = memory->find(keyOf(version.node)); found != memory->end())
            return &found->second;
    return nullptr;
}

Result<> Contents::remember(const Version& version, const std::string& hash)
{
    if (const auto* known = recall(version); known && *known != hash) {
        // A write through a mapping can change a file and not its times.
        m_memory.erase(keyOf(version.node));
        return fail(stillBeingWritten(version));
    }
    (tree::isRacy(version.node.ctime, m_start) ? m_recent : m_memory)[keyOf(version.node)] = hash;
    return {};
}

Result<std::string> Contents::hash(const Version& version)
{
    if (!version.hasContent() || !version.blob.empty())
        return version.blob;
    if (version.bytes)
        return digest::sha256(*version.bytes);
    if (const auto* known = recall(version))
        return *known;
    if (version.isLink())
        return digest::sha256(TRY(read(version)));
    const auto file = TRY(reading(version, version.tree->open(version.path, version.node)));
    auto hash = TRY(reading(version, journal::hashFile(file.get(), version.size)));
    TRY(remember(version, hash));
    return hash;
}

Result<std::string> Contents::identity(const Version& version)
{
    if (version.tree && version.size > largestHashedToShow)
        return tree::stampOf(version.node);
    return hash(version);
}

Result<bool> Contents::sameContent(const Version& a, const Version& b)
{
    if ((a.mode & S_IFMT) != (b.mode & S_IFMT) || a.size != b.size)
        return false;
    if (!a.hasContent() || (a.tree && b.tree && keyOf(a.node) == keyOf(b.node)))
        return true;
    const auto first = TRY(hash(a));
    return first == TRY(hash(b));
}

Result<bool> Contents::same(const Version& a, const Version& b)
{
    return a.mode == b.mode ? sameContent(a, b) : false;
}

Result<std::string> Contents::read(const Version& version, std::uint64_t limit)
{
    if (!version.hasContent())
        return std::string();
    if (version.size > limit)
        return fail(Error::Code::Limit, "the file is larger than " + text::showSize(limit));
    if (version.bytes)
        return *version.bytes;
    if (!version.tree)
        return m_blobs.read(version.blob, limit);
    TRY(sys::checkCancelled());
    auto bytes = TRY(reading(version, version.tree->read(version.path, version.node, version.size)));
    if (bytes.size() != version.size && version.isFile())
        return fail(stillBeingWritten(version));
    TRY(remember(version, digest::sha256(bytes)));
    return bytes;
}

Result<journal::State> Contents::store(const Version& version)
{
    journal::State state{version.mode, version.size, version.blob};
    if (!version.hasContent() || !state.blob.empty())
        return state;
    if (version.bytes || version.isLink()) {
        state.blob = TRY(m_blobs.add(TRY(read(version, UINT64_MAX))));
        return state;
    }
    if (version.size > largestExported)
        return fail(Error::Code::Limit, text::visible(version.path) + " is larger than " +
                                            text::showSize(largestExported) + "; choose the other changes");

    const auto file = TRY(reading(version, version.tree->open(version.path, version.node)));
    const auto unchanged = [&]() -> Result<> {
        const auto now = tree::Node::of(TRY(sys::statAt(file.get())));
        // Not the ctime, which a new hard link changes too.
        if (now.inode != version.node.inode || now.size != version.size || now.mtime != version.node.mtime)
            return fail(stillBeingWritten(version));
        return {};
    };
    TRY(unchanged());
    state.blob = TRY(m_blobs.addFile(file.get()));
    TRY(unchanged());
    TRY(remember(version, state.blob));
    return state;
}

} // namespace paddock::review
