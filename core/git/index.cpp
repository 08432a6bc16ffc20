#include "core/git/index.h"

#include <algorithm>
#include <array>
#include <openssl/evp.h>

namespace paddock::git {
namespace {

constexpr std::uint16_t extendedBit = 0x4000;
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
};

void appendNumber(std::string& out, std::uint32_t value, int bytes)
{
    while (bytes-- > 0)
        out += static_cast<char>(value >> (8 * bytes));
}

} // namespace

std::optional<Index> Index::parse(std::string_view bytes)
{
    // The file does not name its hash function, but only the right size makes the lengths add up.
    for (const std::size_t hashSize : {20, 32}) {
        Index index;
        index.m_hashSize = hashSize;
        if (bytes.size() > hashSize && index.read(bytes.substr(0, bytes.size() - hashSize)))
            return index;
    }
    return std::nullopt;
}

bool Index::read(std::string_view bytes)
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
        in.take(in.number(4));
        if (name != "UNTR" && name != "FSMN" && name != "EOIE" && name != "IEOT")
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
