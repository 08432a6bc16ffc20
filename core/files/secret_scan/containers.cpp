#include "core/files/secret_scan/containers.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#define ZLIB_CONST
#include <zlib.h>

namespace paddock::secret_scan {
namespace {

using namespace std::string_view_literals;

constexpr auto gzipMark = "\x1f\x8b"sv;
constexpr auto zipMark = "PK\3\4"sv;
constexpr auto databaseMark = "SQLite format 3\0"sv;
constexpr int deepestArchive = 3;
constexpr std::size_t mostMembers = 20'000;

std::string_view sliceOf(std::string_view bytes, std::uint64_t at,
                         std::uint64_t size = std::string_view::npos)
{
    return at < bytes.size() ? bytes.substr(at, size) : std::string_view();
}

std::uint64_t bigEndian(std::string_view bytes)
{
    std::uint64_t number = 0;
    for (const unsigned char byte : bytes)
        number = number << 8 | byte;
    return number;
}

std::uint64_t littleEndian(std::string_view bytes)
{
    return bigEndian(std::string(bytes.rbegin(), bytes.rend()));
}

class Unpacker {
public:
    void add(std::string path, std::string_view bytes, int depth)
    {
        if (++m_seen > mostMembers)
            return;
        const bool mayOpen = depth <= deepestArchive;
        if (mayOpen && bytes.starts_with(gzipMark))
            add(path.substr(0, path.rfind('.')), inflated(bytes, MAX_WBITS + 16), depth + 1);
        else if (mayOpen && bytes.starts_with(zipMark))
            addZip(bytes, depth + 1);
        else if (mayOpen && sliceOf(bytes, 257, 5) == "ustar")
            addTar(bytes, depth + 1);
        else if (depth > 0 && bytes.size() <= m_toKeep)
            m_toKeep -= members.emplace_back(Member{std::move(path), std::string(bytes)}).content.size();
    }

    std::vector<Member> members;

private:
    std::string inflated(std::string_view bytes, int format)
    {
        z_stream stream{};
        if (::inflateInit2(&stream, format) != Z_OK)
            return {};
        stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream.avail_in = static_cast<uInt>(bytes.size());
        std::string content;
        for (int status = Z_OK; status == Z_OK && content.size() < m_toInflate;) {
            const auto had = content.size();
            content.resize(std::min(m_toInflate, had * 2 + 4096));
            stream.next_out = reinterpret_cast<Bytef*>(&content[had]);
            stream.avail_out = static_cast<uInt>(content.size() - had);
            status = ::inflate(&stream, Z_NO_FLUSH);
            content.resize(content.size() - stream.avail_out);
        }
        // What was read counts too, since many members may begin in the same bytes.
        m_toInflate -=
            std::min<std::size_t>(m_toInflate, std::max<std::size_t>(content.size(), stream.total_in));
        ::inflateEnd(&stream);
        return content;
    }

    /// By each member's own header, which an archive that is cut short still has.
    void addZip(std::string_view bytes, int depth)
    {
        constexpr std::size_t headerSize = 30;
        for (auto at = bytes.find(zipMark); at != std::string_view::npos && m_seen < mostMembers;) {
            const auto field = [&](int offset, int size) {
                return littleEndian(sliceOf(bytes, at + offset, size));
            };
            const std::string path(sliceOf(bytes, at + headerSize, field(26, 2)));
            const auto start = at + headerSize + field(26, 2) + field(28, 2);
            // The size may follow the content instead.
            const bool hasSize = (field(6, 2) & 8) == 0 && field(18, 4) != UINT32_MAX;
            const auto next = bytes.find(zipMark, start + (hasSize ? field(18, 4) : 0));
            if (field(8, 2) == Z_DEFLATED)
                add(path, inflated(sliceOf(bytes, start), -MAX_WBITS), depth);
            else
                add(path,
                    sliceOf(bytes, start, hasSize ? field(18, 4) : bytes.find("PK\7\10", start) - start),
                    depth);
            at = next;
        }
    }

    void addTar(std::string_view bytes, int depth)
    {
        constexpr std::uint64_t block = 512;
        std::string longName;
        while (bytes.size() >= block && m_seen < mostMembers) {
            const auto field = [&](std::size_t at, std::size_t size) {
                return std::string(bytes.substr(at, std::min(size, bytes.find('\0', at) - at)));
            };
            const auto size =
                std::min<std::uint64_t>(std::strtoull(field(124, 12).c_str(), nullptr, 8), bytes.size());
            const auto content = sliceOf(bytes, block, size);
            const auto named = content.find(" path=");
            if (bytes[156] == 'L') {
                longName = content.substr(0, content.find('\0'));
            } else if (bytes[156] == 'x' && named != std::string_view::npos) {
                longName = content.substr(named + 6, content.find('\n', named) - named - 6);
            } else {
                const auto folder = field(257, 6) == "ustar" ? field(345, 155) : "";
                if (size > 0 && (bytes[156] == '0' || bytes[156] == '\0'))
                    add(longName.empty() ? folder + (folder.empty() ? "" : "/") + field(0, 100) : longName,
                        content, depth);
                longName.clear();
            }
            bytes = sliceOf(bytes, block + (size + block - 1) / block * block);
        }
    }

    std::size_t m_toInflate = mostUnpacked;
    std::size_t m_toKeep = mostUnpacked;
    std::size_t m_seen = 0;
};

std::uint64_t takeVarint(std::string_view& bytes)
{
    std::uint64_t number = 0;
    for (int count = 1; count <= 9 && !bytes.empty(); ++count) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        number = count == 9 ? number << 8 | byte : number << 7 | (byte & 0x7f);
        if (byte < 0x80)
            break;
    }
    return number;
}

/// Nothing lies between a row's values, so only its header tells where a token begins and ends.
void addRow(std::string_view cell, std::string& text)
{
    takeVarint(cell);
    takeVarint(cell);
    auto types = cell;
    auto at = takeVarint(types);
    const auto used = cell.size() - types.size();
    for (types = types.substr(0, at > used ? at - used : 0); !types.empty() && at < cell.size();) {
        const auto type = takeVarint(types);
        const auto size = type >= 12 ? (type - 12) / 2 : type <= 4 ? type : type == 5 ? 6 : type <= 7 ? 8 : 0;
        if (type > 13)
            text.append(text.empty() || text.back() == '\n' ? "" : " = ").append(sliceOf(cell, at, size));
        at += size;
    }
    text += '\n';
}

} // namespace

std::vector<Member> membersOf(std::string_view name, std::string_view bytes)
{
    Unpacker unpacker;
    unpacker.add(std::string(name), bytes.substr(0, largestContainer), 0);
    return std::move(unpacker.members);
}

bool isCompressed(std::string_view bytes)
{
    return bytes.starts_with(gzipMark) || bytes.starts_with(zipMark);
}

bool isDatabase(std::string_view bytes)
{
    return bytes.starts_with(databaseMark) || bytes.starts_with("\x37\x7f\x06\x82") ||
           bytes.starts_with("\x37\x7f\x06\x83");
}

std::string textOfDatabase(std::string_view bytes)
{
    constexpr char tableLeaf = 13;
    bytes = bytes.substr(0, largestContainer);
    const bool isLog = !bytes.starts_with(databaseMark);
    const auto given = bigEndian(isLog ? sliceOf(bytes, 8, 4) : sliceOf(bytes, 16, 2));
    const std::uint64_t pageSize = given == 1 ? 65536 : std::clamp<std::uint64_t>(given, 512, 65536);
    const std::uint64_t frame = isLog ? 24 : 0;
    std::string text;
    for (std::uint64_t at = isLog ? 32 + frame : 0; at < bytes.size(); at += pageSize + frame) {
        const auto page = bytes.substr(at, pageSize);
        const auto rows =
            page.front() == tableLeaf ? std::min(bigEndian(sliceOf(page, 3, 2)), pageSize / 6) : 0;
        // The rows of a page do not overlap, unless it is damaged.
        for (std::uint64_t row = 0, read = 0; row < rows && read < 2 * pageSize; ++row) {
            const auto cell = sliceOf(page, bigEndian(sliceOf(page, 8 + 2 * row, 2)));
            auto rest = cell;
            const auto size = std::min(takeVarint(rest), pageSize) + 18;
            read += std::min<std::uint64_t>(size - 18, cell.size());
            addRow(cell.substr(0, size), text);
        }
    }
    text += bytes;
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '\n');
    return text;
}

} // namespace paddock::secret_scan
