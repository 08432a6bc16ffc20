#include "core/rootfs/etc_copy.h"

#include "core/digest/sha256.h"
#include "core/launch/messages.h"
#include "core/resources/resources.h"
#include "core/rootfs/catalogue.h"
#include "core/rootfs/environment.h"
#include "core/sys/files.h"
#include "core/text/words.h"

#include <algorithm>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

constexpr off_t largestEtcFile = 8 << 20;

bool anyoneMayRead(const struct stat& status)
{
    if (S_ISDIR(status.st_mode))
        return (status.st_mode & S_IROTH) != 0 && (status.st_mode & S_IXOTH) != 0;
    return S_ISLNK(status.st_mode) ||
           (S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) != 0 && status.st_size <= largestEtcFile);
}

/// Takes "user:password@" out of URLs.
std::string withoutUrlPasswords(std::string content)
{
    for (std::size_t at = 0; (at = content.find("://", at)) != std::string::npos;) {
        at += 3;
        const auto authority = std::string_view(content).substr(at, content.find_first_of("/ \t\r\n\"'", at) - at);
        if (const auto mark = authority.rfind('@'); mark != std::string::npos && authority.substr(0, mark).contains(':'))
            content.erase(at, mark + 1);
    }
    return content;
}

std::string withoutSecretAssignments(std::string_view script)
{
    std::string kept;
    while (!script.empty()) {
        const auto line = script.substr(0, std::min(script.find('\n'), script.size() - 1) + 1);
        script.remove_prefix(line.size());
        auto words = text::trim(line);
        if (words.starts_with("export "))
            words = text::trim(words.substr(7));
        const std::string name(words.substr(0, words.find_first_of("= \t")));
        const bool drop = words.substr(name.size()).starts_with('=') &&
                          (looksSecret(name) || text::lowerAscii(name).ends_with("_proxy"));
        // A no-op in its place keeps an `if` around it valid.
        kept += drop ? ":\n" : line;
    }
    return kept;
}

std::map<std::string, std::string> ownFiles(const Caller& caller, const std::string& resolver)
{
    const auto field = [](std::string value) {
        std::erase_if(value, [](char letter) { return letter == ':' || letter == '\n'; });
        return value;
    };
    const auto uid = std::to_string(::geteuid());
    const auto gid = std::to_string(::getegid());
    const Account& user = account();
    const std::string host = launch::hostName;
    return {
        {"passwd", text::join({user.name, "x", uid, gid, field(user.fullName), field(caller.home()), field(caller.shell())}, ":") +
                       (uid == "0" ? "" : "\nroot:x:0:0:root:/root:/bin/sh") +
                       "\nnobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n"},
        {"group", user.group + ":x:" + gid + (gid == "0" ? ":" : ":\nroot:x:0:") + "\nnogroup:x:65534:\n"},
        {"hostname", host + "\n"},
        {"hosts", "127.0.0.1 localhost\n::1 localhost ip6-localhost\n127.0.1.1 " + host + "\n"},
        {"resolv.conf", "nameserver " + resolver + "\n"},
        {"nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\nnetworks: files\nprotocols: files\nservices: files\n"},
        {"machine-id", digest::sha256(host).substr(0, 32) + "\n"},
        {"gitconfig", "[include]\n\tpath = /run/paddock/gitconfig\n"},
        {"profile.d/00-paddock.sh", "PATH=\"${PADDOCK_PATH:-$PATH}\"\n"},
    };
}

} // namespace

EtcCopy::EtcCopy(std::string folder, std::string resolver) : m_folder(std::move(folder)), m_resolver(std::move(resolver)) {}

Result<> EtcCopy::scan()
{
    const auto etc = TRY(sys::openFolder("/etc"));
    m_entries = {"."};
    for (std::size_t next = 0; next < m_entries.size(); ++next) {
        const std::string parent = next == 0 ? "" : m_entries[next];
        const auto status = sys::statAt(etc.get(), m_entries[next]);
        if (!status || !S_ISDIR(status->st_mode) || !anyoneMayRead(*status))
            continue;
        const auto folder = sys::openBeneath(etc.get(), m_entries[next], O_RDONLY | O_DIRECTORY);
        if (!folder)
            continue;
        for (const auto& entry : TRY(sys::listFolder(folder->get())))
            if (auto path = sys::joinPath(parent, entry.name); !matchesListed("etc.leave_out", path))
                m_entries.push_back(std::move(path));
    }
    return {};
}

// A new or removed entry changes its folder's times, and a link cannot change in any other way.
std::string EtcCopy::fingerprint() const
{
    const auto etc = sys::openFolder("/etc");
    std::vector<std::int64_t> facts;
    for (const auto& path : m_entries) {
        const auto status = sys::statAt(etc ? etc->get() : -1, path).value_or((struct stat){});
        facts.insert(facts.end(), {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec});
    }
    return digest::sha256({reinterpret_cast<const char*>(facts.data()), facts.size() * sizeof facts[0]});
}

Result<> EtcCopy::copyTo(const std::string& folder) const
{
    const auto from = TRY(sys::openFolder("/etc"));
    const auto to = TRY(sys::openFolder(folder));
    for (const auto& path : std::span(m_entries).subspan(1)) {
        const auto status = sys::statAt(from.get(), path);
        if (!status || !anyoneMayRead(*status))
            continue;
        if (S_ISDIR(status->st_mode)) {
            TRY(check(::mkdirat(to.get(), path.c_str(), 0755), "making", path));
        } else if (S_ISLNK(status->st_mode)) {
            if (const auto target = sys::readLinkAt(from.get(), path))
                TRY(check(::symlinkat(target->c_str(), to.get(), path.c_str()), "linking", path));
        } else if (auto content = sys::readFileAt(from.get(), path)) {
            if (!content->contains('\0'))
                *content = withoutUrlPasswords(std::move(*content));
            if (matchesListed("etc.shell_files", path))
                *content = withoutSecretAssignments(*content);
            TRY(sys::writeFileAt(to.get(), path, *content, status->st_mode & 0755));
        }
    }
    return {};
}

Result<std::string> EtcCopy::current(const Caller& caller)
{
    const std::scoped_lock lock(m_mutex);
    if (m_entries.empty() || fingerprint() != m_fingerprint) {
        TRY(scan());
        m_fingerprint = fingerprint();
    }
    const auto own = ownFiles(caller, m_resolver);
    digest::Sha256 key;
    key.add(m_fingerprint).add(resources::get("root.toml"));
    for (const auto& [name, content] : own)
        key.add(name).add(content);
    // Copies are not synced, so one from before a crash of the machine may be incomplete.
    static const std::string boot = sys::readFile("/proc/sys/kernel/random/boot_id").value_or("");
    std::string path = sys::joinPath(m_folder, key.add(boot).finish().substr(0, 16));
    if (sys::exists(path))
        return path;

    const std::string draft = m_folder + "/draft";
    TRY(sys::removeTree(draft));
    TRY(sys::makeFolders(draft, 0755));
    TRY(copyTo(draft));
    TRY(sys::makeFolders(draft + "/profile.d", 0755));
    for (const auto& [name, content] : own)
        TRY(sys::replaceFile(sys::joinPath(draft, name), content, 0644, sys::Durability::Unsynced));
    TRY(check(::rename(draft.c_str(), path.c_str()), "saving", path));
    return path;
}

void EtcCopy::sweep() const
{
    const auto folder = sys::openFolder(m_folder);
    if (!folder)
        return;
    auto copies = sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{});
    std::ranges::sort(copies, std::greater(), [&](const sys::FolderEntry& copy) {
        return sys::statAt(folder->get(), copy.name).value_or((struct stat){}).st_ctime;
    });
    for (std::size_t at = 1; at < copies.size(); ++at)
        ignore(sys::removeTree(sys::joinPath(m_folder, copies[at].name)));
}

} // namespace paddock::rootfs
