#include "core/isolation/rootfs/etc_copy.h"

#include "core/base/digest/sha256.h"
#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/urls.h"
#include "core/base/text/words.h"
#include "core/isolation/preload/preload.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/environment.h"
#include "core/isolation/wire/messages.h"

#include "core/base/text/proc.h"
#include <algorithm>
#include <dirent.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

constexpr off_t largestEtcFile = 8 << 20;

bool anyoneMayRead(const struct stat& status)
{
    if (S_ISDIR(status.st_mode))
        return (status.st_mode & S_IROTH) != 0 && (status.st_mode & S_IXOTH) != 0;
    return S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) != 0 && status.st_size <= largestEtcFile;
}

/// The mode is read from the open file, because it may have changed since the scan.
std::optional<std::string> readIfPublic(int etc, const std::string& path)
{
    const auto file = sys::openBeneath(etc, path, O_RDONLY | O_NONBLOCK);
    if (!file || !anyoneMayRead(sys::statAt(file->get()).value_or((struct stat){})))
        return std::nullopt;
    auto content = sys::readAll(file->get(), largestEtcFile);
    return content ? std::optional(std::move(*content)) : std::nullopt;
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

std::string accountsFor(const sys::Caller& caller)
{
    const auto field = [](std::string value) {
        std::erase_if(value, [](char letter) { return letter == ':' || letter == '\n'; });
        return value;
    };
    const auto uid = std::to_string(::geteuid());
    const sys::Account& user = sys::account();
    return text::join({user.name, "x", uid, std::to_string(::getegid()), field(user.fullName),
                       field(caller.home()), field(caller.shell())},
                      ":") +
           (uid == "0" ? "" : "\nroot:x:0:0:root:/root:/bin/sh") +
           "\nnobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n";
}

/// The empty ones differ from caller to caller, and are mounted over.
std::map<std::string, std::string> ownFiles(const std::string& resolver)
{
    const auto gid = std::to_string(::getegid());
    const std::string host = wire::hostName;
    return {
        {"passwd", ""},
        {"gitconfig", ""},
        {"gitignore", ""},
        {"group",
         sys::account().group + ":x:" + gid + (gid == "0" ? ":" : ":\nroot:x:0:") + "\nnogroup:x:65534:\n"},
        {"hostname", host + "\n"},
        {"hosts", "127.0.0.1 localhost\n::1 localhost ip6-localhost\n127.0.1.1 " + host + "\n"},
        {"resolv.conf", "nameserver " + resolver + "\n"},
        {"nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\nnetworks: files\nprotocols: "
                          "files\nservices: files\n"},
        {"machine-id", digest::sha256(host).substr(0, 32) + "\n"},
        {"profile.d/00-paddock.sh", "PATH=\"${PADDOCK_PATH:-$PATH}\"\n"},
    };
}

std::array<std::int64_t, 4> versionOf(const struct stat& status)
{
    return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
            status.st_ctim.tv_nsec};
}

/// Nothing here is synced, so what is from before a crash of the machine may be incomplete.
std::string nameFor(digest::Sha256& content)
{
    return content.add(text::bootId()).finish().substr(0, 16);
}

} // namespace

EtcCopy::EtcCopy(std::string folder, const std::string& resolver)
    : m_folder(std::move(folder)), m_own(ownFiles(resolver))
{
    m_own.merge(preload::etcFiles(sys::readFile("/etc/ld.so.preload").value_or(""), m_folder));
}

bool EtcCopy::scan(int etc, const std::string& parent)
{
    const auto folder = sys::openBeneath(etc, parent.empty() ? "." : parent, O_RDONLY | O_DIRECTORY);
    auto entries = folder ? sys::listFolder(folder->get()) : fail(folder.error());
    if (!entries)
        return false;
    std::ranges::sort(*entries, {}, &sys::FolderEntry::name);
    bool complete = true;
    for (const auto& entry : *entries) {
        const auto path = sys::joinPath(parent, entry.name);
        if (m_own.contains(path) || matchesListed("etc.leave_out", path)) {
            complete = false;
            continue;
        }
        // A new or removed entry changes its folder's times, and a link cannot change in any other way.
        if (entry.type == DT_LNK) {
            m_entries.push_back({path, S_IFLNK, sys::readLinkAt(folder->get(), entry.name).value_or(".")});
            continue;
        }
        const auto status = sys::statAt(folder->get(), entry.name).value_or((struct stat){});
        const auto version = versionOf(status);
        m_watched.emplace_back(path, version);
        if (!anyoneMayRead(status)) {
            complete = false;
        } else if (S_ISREG(status.st_mode)) {
            m_entries.push_back(
                {path, status.st_mode, {reinterpret_cast<const char*>(version.data()), sizeof version}});
        } else {
            m_entries.push_back({path, S_IFDIR, {}});
            const auto size = m_entries.size();
            if (!scan(etc, path)) {
                complete = false;
            } else if (::geteuid() != 0 && matchesListed("etc.mounted", path)) {
                m_entries.resize(size);
                m_mounted.push_back("/etc/" + path);
            }
        }
    }
    return complete;
}

Result<> EtcCopy::copyTo(int etc, const std::string& folder) const
{
    const auto to = TRY(sys::openFolder(folder));
    for (const auto& [path, mode, detail] : m_entries) {
        if (S_ISDIR(mode)) {
            TRY(check(::mkdirat(to.get(), path.c_str(), 0755), "making", path));
        } else if (S_ISLNK(mode)) {
            TRY(check(::symlinkat(detail.c_str(), to.get(), path.c_str()), "linking", path));
        } else if (auto content = readIfPublic(etc, path)) {
            if (!content->contains('\0'))
                *content = text::withoutUrlCredentials(*content);
            if (matchesListed("etc.shell_files", path))
                *content = withoutSecretAssignments(*content);
            TRY(sys::writeFileAt(to.get(), path, *content, mode & 0755));
        }
    }
    // On some systems it is a link, which must not be written through.
    ::unlinkat(to.get(), "profile.d", 0);
    TRY(sys::makeFolders(folder + "/profile.d", 0755));
    for (const auto& [name, content] : m_own)
        TRY(sys::writeFileAt(to.get(), name, content));
    return {};
}

bool EtcCopy::isCurrent(int etc)
{
    if (!sys::exists(m_copy))
        return false;
    if (m_changeWatch && m_changeWatch->hasHeld())
        return true;
    // Not during the scan, so that a daemon which starts one sandbox does not pay for it.
    if (!std::exchange(m_triedToWatch, true)) {
        std::vector<std::string> paths;
        paths.reserve(m_watched.size());
        for (const auto& [path, version] : m_watched)
            paths.push_back(path);
        m_changeWatch = ChangeWatch::watch("/etc", paths);
    }
    return std::ranges::all_of(m_watched, [&](const auto& watched) {
        struct stat status{};
        ::fstatat(etc, watched.first.c_str(), &status, AT_SYMLINK_NOFOLLOW);
        return versionOf(status) == watched.second;
    });
}

Result<> EtcCopy::refresh()
{
    const auto etc = TRY(sys::openFolder("/etc"));
    if (isCurrent(etc.get()))
        return {};

    m_changeWatch.reset();
    m_triedToWatch = false;
    m_copy.clear();
    m_entries.clear();
    m_mounted.clear();
    m_watched = {{".", versionOf(TRY(sys::statAt(etc.get())))}};
    scan(etc.get(), "");
    digest::Sha256 content;
    content.add(resources::get("root.toml"));
    for (const auto& entry : m_entries)
        content.add(entry.path).add("/").add(entry.detail);
    for (const auto& [name, bytes] : m_own)
        content.add(name).add(bytes);
    const std::string path = sys::joinPath(m_folder, nameFor(content));
    if (!sys::exists(path)) {
        const std::string draft = m_folder + "/draft";
        TRY(sys::removeTree(draft));
        TRY(sys::makeFolders(draft, 0755));
        TRY(copyTo(etc.get(), draft));
        TRY(check(::rename(draft.c_str(), path.c_str()), "saving", path));
    }
    m_copy = path;
    return {};
}

Result<std::vector<wire::Mount>> EtcCopy::steps(const sys::Caller& caller, const GitSettings::Files& git)
{
    constexpr auto bind = wire::Mount::Type::BindReadOnly;
    const std::scoped_lock lock(m_mutex);
    TRY(refresh());
    std::vector<wire::Mount> steps{{bind, "/etc", {m_copy}}};
    for (const auto& folder : m_mounted)
        steps.push_back({bind, folder, {folder}});
    // Named by their content, so that most starts make no file.
    for (const auto& [target, bytes] : {std::pair{"/etc/passwd", accountsFor(caller)},
                                        {"/etc/gitconfig", git.config},
                                        {"/etc/gitignore", git.ignore}}) {
        const auto file = m_folder + "/file-" + nameFor(digest::Sha256().add(bytes));
        if (!sys::exists(file))
            TRY(sys::replaceFile(file, bytes, 0644, sys::Durability::Unsynced));
        steps.push_back({bind, target, {file}});
    }
    return steps;
}

void EtcCopy::sweep() const
{
    const auto folder = sys::openFolder(m_folder);
    if (!folder)
        return;
    auto copies = sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{});
    std::ranges::sort(copies, std::greater(), [&](const sys::FolderEntry& copy) {
        return std::pair(copy.type == DT_DIR,
                         sys::statAt(folder->get(), copy.name).value_or((struct stat){}).st_ctime);
    });
    for (std::size_t at = 1; at < copies.size(); ++at)
        ignore(sys::removeTree(sys::joinPath(m_folder, copies[at].name)));
}

} // namespace paddock::rootfs
