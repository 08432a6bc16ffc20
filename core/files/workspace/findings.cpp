#include "core/files/workspace/findings.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/secret_scan/containers.h"
#include "core/files/secret_scan/credential_stores.h"
#include "core/files/secret_scan/finder.h"
#include "core/files/workspace/file_kinds.h"

#include <algorithm>
#include <cstring>
#include <unistd.h>

namespace paddock::workspace {
namespace {

constexpr std::string_view findingsMagic = secret_scan::rulesMark;
constexpr std::uint64_t findingBits = 3;

std::uint64_t keyOf(const Entry& entry)
{
    const auto& facts = entry.facts;
    std::uint64_t key = std::hash<std::string>()(entry.path);
    for (const auto part : {facts.inode, facts.size, static_cast<std::uint64_t>(facts.mtime),
                            static_cast<std::uint64_t>(facts.ctime)}) {
        key = (key ^ part) * 0x9e3779b97f4a7c15;
        key ^= key >> 29;
    }
    return key & ~findingBits;
}

/// A file that is nothing but the secret, as Rails' master.key and Docker's secrets are.
bool isBareSecret(std::string_view path, std::string_view content)
{
    const auto value = text::trim(content);
    if (value.size() > 1024 || value.find_first_of("\t\n{<\"") != std::string_view::npos ||
        value.find('=') < value.find_last_not_of('='))
        return false;
    auto name = path.substr(path.rfind('/') + 1);
    if (name.starts_with(".git"))
        return false;
    name.remove_suffix(name.ends_with(".txt") ? 4 : 0);
    if (name.ends_with(".key") || name == "key")
        name = "secret";
    const auto folder = sys::baseName(sys::parentPath(path));
    if (value.contains(' '))
        return !value.contains(": ") && secret_scan::isSecret(name, value, secret_scan::Reading::Variables);
    return secret_scan::isSecret(folder.ends_with("secrets") ? "PASSWORD" : name, value,
                                 secret_scan::Reading::Settings);
}

bool isBinary(std::string_view content)
{
    return content.substr(0, 8000).contains('\0');
}

bool hasUtf16Mark(std::string_view content)
{
    return content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff");
}

/// Without a mark, it shows in that most letters come with a zero.
bool isUtf16(std::string_view content)
{
    const auto start = content.substr(0, 512);
    std::size_t letters = 0;
    for (std::size_t at = 0; at + 1 < start.size(); at += 2) {
        const auto [low, high] =
            std::minmax({static_cast<unsigned char>(start[at]), static_cast<unsigned char>(start[at + 1])});
        letters += low == 0 && high >= '\t' && high < 0x7f ? 1 : 0;
    }
    return hasUtf16Mark(content) || (letters >= 4 && letters * 3 >= start.size());
}

/// Also under a name such as "backup.tgz.1".
bool hasMembers(FileKind kind, std::string_view content)
{
    return kind == FileKind::Archive || (kind != FileKind::Opaque && secret_scan::isCompressed(content));
}

/// A download is full of samples, so a password counts only in a file that is named for secrets.
bool isSecretMember(const secret_scan::Member& member)
{
    const auto& [path, content] = member;
    const auto name = sys::baseName(path);
    const auto kind = fileKindOf(path);
    if (liesInPackages(path) || kind == FileKind::Source || hasMembers(kind, content))
        return false;
    if (liesInTests(path))
        return hasSecretName(name) && findingIn(path, content) == Finding::Key;
    if ((hasSecretName(name) && !name.starts_with(".env")) || hasLoginName(name))
        return !content.empty();
    const auto finding = findingIn(path, content);
    const bool isNamed = hasSecretName(name) || hasKeyName(name) || kind == FileKind::ToolSettings ||
                         secret_scan::namesVariables(path);
    return finding == Finding::Key || (finding == Finding::Password && isNamed);
}

} // namespace

Finding findingIn(std::string_view path, std::string_view content)
{
    if (secret_scan::isDatabase(content))
        return secret_scan::findSecrets(secret_scan::textOfDatabase(content), secret_scan::Reading::Text)
                       .empty()
                   ? Finding::Nothing
                   : Finding::Key;
    if (hasMembers(fileKindOf(path), content))
        return std::ranges::any_of(secret_scan::membersOf(sys::baseName(path), content), isSecretMember)
                   ? Finding::Key
                   : Finding::Nothing;
    // Secrets are written in ASCII, which is all that has to survive.
    std::string narrow;
    if (isUtf16(content)) {
        std::ranges::remove_copy(content.substr(hasUtf16Mark(content) ? 2 : 0), std::back_inserter(narrow),
                                 '\0');
        content = narrow;
    }
    content.remove_prefix(content.starts_with("\xef\xbb\xbf") ? 3 : 0);
    const auto holds = [&](secret_scan::Reading reading) {
        return !secret_scan::findSecrets(content, reading).empty();
    };
    const auto kind = fileKindOf(path);
    if (kind == FileKind::Opaque)
        return Finding::Nothing;
    if (kind == FileKind::Source || (content.starts_with("#!") && !path.ends_with(".envrc")))
        return holds(secret_scan::Reading::Text) ? Finding::KeyInSource : Finding::Nothing;
    if (secret_scan::isBinaryKey(content) || content.starts_with("PuTTY-User-Key-File-"))
        return Finding::Key;
    if (kind == FileKind::Key && content.contains("PRIVATE KEY-----"))
        return holds(secret_scan::Reading::Text) ? Finding::Key : Finding::Password;
    // An editor's swap file holds the text of the file that is open.
    if (isBinary(content) && !content.starts_with("b0VIM"))
        return Finding::Nothing;
    if (secret_scan::isStoreOfSecrets(path, content))
        return holds(secret_scan::Reading::Text) ? Finding::Key : Finding::Password;
    if (kind == FileKind::Text || kind == FileKind::Listing)
        return holds(kind == FileKind::Text ? secret_scan::Reading::Text : secret_scan::Reading::Listing)
                   ? Finding::Key
                   : Finding::Nothing;
    if (!holds(secret_scan::readingOfSettings(path, content.size())))
        return isBareSecret(path, content) ? Finding::Password : Finding::Nothing;
    return holds(secret_scan::Reading::Text) ? Finding::Key : Finding::Password;
}

Result<Finding> findingInFile(const std::string& file, std::string_view path)
{
    const auto kind = fileKindOf(path);
    const std::uint64_t most = kind == FileKind::Source || kind == FileKind::Text ? 2 << 20 : 32 << 20;
    const auto opened = TRY(sys::openAt(AT_FDCWD, file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
    const std::uint64_t whole = TRY(sys::statAt(opened.get())).st_size;
    // Unpacking a folder of large data files would hold up the start.
    if (kind == FileKind::Archive && whole > secret_scan::largestContainer)
        return Finding::Nothing;
    auto size = std::min(whole, most);
    std::string content;
    // The first part tells whether the rest is worth reading.
    while (content.size() < size && (!isBinary(content) || isUtf16(content) || hasMembers(kind, content) ||
                                     secret_scan::isDatabase(content))) {
        const auto had = content.size();
        content.resize(had == 0 ? std::min<std::uint64_t>(size, 64 << 10) : size);
        const auto got = ::read(opened.get(), &content[had], content.size() - had);
        TRY(check(static_cast<int>(got), "reading", file));
        content.resize(had + got);
        if (secret_scan::isDatabase(content))
            size = std::min<std::uint64_t>(size, secret_scan::largestContainer);
        if (kind != FileKind::Archive && hasMembers(kind, content))
            size = whole > secret_scan::largestContainer ? 0 : whole;
        if (got == 0)
            break;
    }
    return findingIn(path, content);
}

Findings::Findings(std::string file) : m_file(std::move(file))
{
    const auto bytes = sys::readFile(m_file, 1 << 30).value_or("");
    if (!bytes.starts_with(findingsMagic) || bytes.size() < findingsMagic.size() + sizeof(std::uint64_t))
        return;
    m_before.resize((bytes.size() - findingsMagic.size()) / sizeof(std::uint64_t));
    std::memcpy(m_before.data(), &bytes[findingsMagic.size()], m_before.size() * sizeof(std::uint64_t));
    if (!std::ranges::is_sorted(m_before))
        m_before.clear();
}

std::optional<Finding> Findings::recall(const Entry& entry)
{
    const auto key = keyOf(entry);
    const auto found = std::ranges::lower_bound(m_before, key);
    if (found == m_before.end() || (*found & ~findingBits) != key)
        return std::nullopt;
    return static_cast<Finding>(m_now.emplace_back(*found) & findingBits);
}

void Findings::note(const Entry& entry, Finding finding)
{
    if (entry.facts.racy)
        return;
    m_now.push_back(keyOf(entry) | static_cast<std::uint64_t>(finding));
    m_grown = true;
}

Result<> Findings::save()
{
    if (!m_grown)
        return {};
    std::ranges::sort(m_now);
    std::string bytes(findingsMagic);
    bytes.append(reinterpret_cast<const char*>(m_now.data()), m_now.size() * sizeof(std::uint64_t));
    return sys::replaceFile(m_file, bytes, 0600, sys::Durability::Unsynced);
}

} // namespace paddock::workspace
