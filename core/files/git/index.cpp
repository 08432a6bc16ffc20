#include "core/files/git/index.h"

#include "core/base/sys/files.h"
#include "core/files/git/objects.h"

#include <algorithm>
#include <array>
#include <openssl/evp.h>

namespace paddock::git {
namespace {

constexpr std::uint16_t extendedBit = 0x4000;
constexpr std::uint16_t stageBits = 0x3000;
constexpr std::uint16_t lengthBits = 0x0fff;
constexpr std::array statFields{&Index::Entry::ctime,   &Index::Entry::ctimeNs, &Index::Entry::mtime,
                                &Index::Entry::mtimeNs, &Index::Entry::device,  &Index::Entry::inode,
                                &Index::Entry::mode,    &Index::Entry::uid,     &Index::Entry::gid,
                                &Index::Entry::size};

/// Reading past the end yields nothing and clears `good`.
struct IndexReader {
    std::string_view rest;
    bool good = true;

    std::string_view take(std::size_t count)
    {
        good = good && count <= rest.size();
        const auto taken = rest.substr(0, good ? count : 0);
        rest.remove_prefix(taken.size());
        return taken;
    }

    std::uint32_t number(std::size_t bytes)
    {
        std::uint32_t value = 0;
        for (const char byte : take(bytes))
            value = value << 8 | static_cast<unsigned char>(byte);
        return value;
    }

    std::size_t offset()
    {
        auto byte = number(1);
        std::size_t value = byte & 0x7f;
        while (byte & 0x80) {
            byte = number(1);
            value = (value + 1) << 7 | (byte & 0x7f);
        }
        return value;
    }

    /// The first `size` bits of an EWAH bitmap: words that each stand for a run, and count the plain words
    /// that follow them.
    std::vector<bool> bitmap(std::size_t size)
    {
        std::vector<bool> bits;
        const auto word = [&] {
            const std::uint64_t high = number(4);
            return high << 32 | number(4);
        };
        number(4);
        std::uint64_t plain = 0;
        for (auto words = number(4); words > 0 && good; --words) {
            const auto next = word();
            if (plain == 0) {
                bits.resize(std::min<std::uint64_t>(bits.size() + (next >> 1 & 0xffffffff) * 64, size),
                            (next & 1) != 0);
                plain = next >> 33;
                continue;
            }
            --plain;
            for (int bit = 0; bit < 64; ++bit)
                bits.push_back((next >> bit & 1) != 0);
        }
        number(4);
        bits.resize(size);
        return bits;
    }
};

void appendNumber(std::string& out, std::uint32_t value, int bytes)
{
    while (bytes-- > 0)
        out += static_cast<char>(value >> (8 * bytes));
}

} // namespace

std::optional<Index> Index::parse(std::string_view bytes, const std::string& gitFolder)
{
    // The file does not name its hash function, but only the right size makes the lengths add up.
    for (const std::size_t hashSize : {20, 32}) {
        Index index;
        index.m_hashSize = hashSize;
        if (bytes.size() > hashSize && index.read(bytes.substr(0, bytes.size() - hashSize), gitFolder))
            return index;
    }
    return std::nullopt;
}

std::optional<Index> Index::load(const std::string& gitFolder)
{
    return parse(sys::readFile(gitFolder + "/index", 1 << 30).value_or(""), gitFolder);
}

/// A split index names a shared one, and marks which of that one's entries it deletes and which it replaces.
/// Its own entries are the replacements, without their paths, and then the additions.
bool Index::join(std::string_view link, const std::string& gitFolder)
{
    IndexReader in{link};
    const auto id = hexOf(in.take(m_hashSize));
    if (id.find_first_not_of('0') == std::string::npos)
        return in.good;
    auto shared = parse(sys::readFile(gitFolder + "/sharedindex." + id, 1 << 30).value_or(""));
    if (!shared)
        return false;
    const auto count = shared->entries.size();
    const auto deleted = in.rest.empty() ? std::vector<bool>(count) : in.bitmap(count);
    const auto replaced = in.rest.empty() ? std::vector<bool>(count) : in.bitmap(count);

    std::vector<Entry> whole;
    auto own = entries.begin();
    for (std::size_t at = 0; at < count; ++at) {
        auto& entry = shared->entries[at];
        if (replaced[at]) {
            if (own == entries.end())
                return false;
            own->path = std::move(entry.path);
            own->flags = (own->flags & ~lengthBits) | (entry.flags & lengthBits);
            entry = std::move(*own++);
        }
        if (!deleted[at])
            whole.push_back(std::move(entry));
    }
    // The additions go first, so that they win.
    whole.insert(whole.begin(), own, entries.end());
    const auto place = [](const Entry& entry) {
        return std::pair(std::string_view(entry.path), entry.flags & stageBits);
    };
    std::ranges::stable_sort(whole, {}, place);
    whole.erase(std::ranges::unique(whole, {}, place).begin(), whole.end());
    entries = std::move(whole);
    return in.good;
}

bool Index::read(std::string_view bytes, const std::string& gitFolder)
{
    IndexReader in{bytes};
    const bool known = in.take(4) == "DIRC";
    const auto version = in.number(4);
    const auto count = in.number(4);
    if (!known || version < 2 || version > 4 || count > bytes.size() / 62)
        return false;

    entries.reserve(count);
    while (entries.size() < count && in.good) {
        const auto before = in.rest.size();
        Entry entry{};
        for (const auto field : statFields)
            entry.*field = in.number(4);
        entry.object = in.take(m_hashSize);
        entry.flags = in.number(2);
        entry.extendedFlags = entry.flags & extendedBit ? in.number(2) : 0;
        if (version == 4) {
            const auto previous = entries.empty() ? std::string_view() : entries.back().path;
            entry.path = previous.substr(0, previous.size() - std::min(in.offset(), previous.size()));
        }
        entry.path += in.take(in.rest.find('\0'));
        in.take(version == 4 ? 1 : 8 - (before - in.rest.size()) % 8);
        if ((entry.flags & lengthBits) != std::min<std::size_t>(entry.path.size(), lengthBits))
            return false;
        entries.push_back(std::move(entry));
    }

    while (in.good && !in.rest.empty()) {
        const auto start = in.rest;
        const auto name = in.take(4);
        const auto content = in.take(in.number(4));
        if (name == "link" && !gitFolder.empty())
            in.good = in.good && join(content, gitFolder);
        else if (name != "UNTR" && name != "FSMN" && name != "EOIE" && name != "IEOT")
            m_extensions += start.substr(0, start.size() - in.rest.size());
    }
    return in.good;
}

std::string Index::serialise() const
{
    std::string out = "DIRC";
    appendNumber(out, std::ranges::any_of(entries, &Entry::extendedFlags) ? 3 : 2, 4);
    appendNumber(out, entries.size(), 4);
    for (const auto& entry : entries) {
        const auto start = out.size();
        for (const auto field : statFields)
            appendNumber(out, entry.*field, 4);
        out += entry.object;
        appendNumber(out, (entry.flags & ~extendedBit) | (entry.extendedFlags ? extendedBit : 0), 2);
        if (entry.extendedFlags)
            appendNumber(out, entry.extendedFlags, 2);
        out += entry.path;
        out.append(8 - (out.size() - start) % 8, '\0');
    }
    out += m_extensions;

    std::array<unsigned char, EVP_MAX_MD_SIZE> checksum{};
    ::EVP_Digest(out.data(), out.size(), checksum.data(), nullptr,
                 m_hashSize == 20 ? ::EVP_sha1() : ::EVP_sha256(), nullptr);
    return out.append(reinterpret_cast<const char*>(checksum.data()), m_hashSize);
}

bool Index::tracks(std::string_view path) const
{
    const auto firstFrom = [&](std::string_view start) -> std::string_view {
        const auto found = std::ranges::lower_bound(
            entries, start, {}, [](const Entry& entry) { return std::string_view(entry.path); });
        return found == entries.end() ? std::string_view() : found->path;
    };
    const auto folder = std::string(path) + '/';
    return firstFrom(path) == path || firstFrom(folder).starts_with(folder);
}

} // namespace paddock::git
