#include "core/setup/homes/login_copy.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/files/tree/tree.h"
#include "core/setup/agents/home_sync.h"
#include "core/setup/documents/document.h"

#include "core/base/text/bytes.h"
#include "core/files/tree/stamp.h"
#include <algorithm>
#include <dirent.h>
#include <nlohmann/json.hpp>

namespace paddock::homes {
namespace {

constexpr int loginLedgerVersion = 1;
constexpr std::size_t largestLogin = 1 << 20;
constexpr std::size_t mostLoginsInFolder = 200;

void addFileNames(const Result<sys::UniqueFd>& folder, std::set<std::string>& names)
{
    const auto readable =
        folder ? sys::openAt(folder->get(), ".", O_RDONLY | O_DIRECTORY) : fail(folder.error());
    if (readable)
        for (const auto& entry : sys::listFolder(readable->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.type == DT_REG && !entry.name.starts_with('.') && names.size() < mostLoginsInFolder)
                names.insert(entry.name);
}

} // namespace

LoginCopies::LoginCopies(const OwnHome& home, agents::HomeFiles files)
    : m_home(home), m_files(std::move(files)), m_store(home.layout.kept + "/logins")
{
    for (const auto& login : m_home.logins)
        for (auto& name : text::split(login.path, '/'))
            m_names.insert(std::move(name));
    const Json ledger =
        text::decodeJson(sys::readFile(home.layout.own + "/logins.json").value_or("")).value_or(Json());
    if (!ledger.is_object() || ledger.value("version", Json()) != loginLedgerVersion)
        return;
    const Json seen = ledger.value("seen", Json::object());
    // The store's path is that of the state folder, which may have been moved.
    const bool sameStore = ledger.value("store", Json()) == m_store.substr(m_store.rfind("/projects/"));
    for (const auto& [id, sides] : seen.items())
        if (sides.is_array() && sides.size() == 2 && sides[0].is_string() && sides[1].is_string())
            (sameStore ? m_seen : m_foreign)[id] = {sides[0], sides[1]};
}

std::vector<LoginCopies::File> LoginCopies::files() const
{
    std::vector<File> found;
    for (const auto& login : m_home.logins) {
        const std::string id = digest::sha256(m_home.shown(m_home.resolve(login.path))).substr(0, 16);
        if (!login.isFolder) {
            found.push_back({&login, login.path, id});
            continue;
        }
        std::set<std::string> names;
        addFileNames(sys::openFolder(sys::joinPath(m_store, id + ".d")), names);
        addFileNames(m_files.folder(login.path), names);
        for (const auto& name : names)
            found.push_back({&login, sys::joinPath(login.path, name), id + ".d/" + name});
    }
    return found;
}

std::string LoginCopies::stampNow(const File& file) const
{
    const auto folder = m_files.folder(sys::parentPath(file.path));
    const auto status = folder ? sys::statAt(folder->get(), sys::baseName(file.path)) : fail(folder.error());
    return status ? tree::stampOf(tree::Node::of(*status)) : "";
}

Result<LoginCopies::Found> LoginCopies::look(const File& file)
{
    using enum Found::State;
    const auto folder = m_files.folder(sys::parentPath(file.path));
    if (!folder)
        return Found{folder.error().errnum() == ENOENT ? NoFolder : Unusable};
    const auto status = sys::statAt(folder->get(), sys::baseName(file.path));
    if (!status)
        return Found{status.error().errnum() == ENOENT ? Readable : Unusable};
    Found found{.time = tree::nanoseconds(status->st_mtim), .stamp = tree::stampOf(tree::Node::of(*status))};
    if (const auto last = m_looked.find(file.id); last != m_looked.end() && last->second.stamp == found.stamp)
        return last->second;
    const bool settled = !tree::isRacy(tree::nanoseconds(status->st_ctim), tree::fileClock());
    // An empty file is one that is being written.
    const auto content = m_files.read(file.path, agents::largestDocument).value_or("");
    if (auto login = content.empty() ? std::nullopt : TRY(file.login->takeFrom(content)).login;
        login && login->size() <= largestLogin) {
        found.state = Readable;
        found.login = std::move(*login);
    }
    if (settled)
        m_looked[file.id] = found;
    return found;
}

Result<> LoginCopies::collect(Moment moment, std::set<std::string>& written)
{
    return forEachFile([&](const File& file) { return collect(file, moment, written); });
}

Result<> LoginCopies::collect(const File& file, Moment moment, std::set<std::string>& written)
{
    const Found own = TRY(look(file));
    const auto seen = m_seen.find(file.id);
    const bool known = seen != m_seen.end();
    // A sign-out looks like any other deletion, and so stays in its sandbox.
    if (own.state != Found::State::Readable || m_foreign.contains(file.id) || own.login.empty() ||
        (known && seen->second.own == digest::sha256(own.login)))
        return {};
    const std::string path = sys::joinPath(m_store, file.id);
    const auto status = sys::statAt(AT_FDCWD, path);
    const std::string stored = sys::readFile(path).value_or("");
    if (stored != own.login) {
        // At a first start, the file is an old one from the kept home. Of two changes, the later one wins.
        const bool overtaken = status && (!known || seen->second.stored != digest::sha256(stored));
        if (overtaken &&
            ((!known && moment == Moment::Start) || own.time <= tree::nanoseconds(status->st_mtim)))
            return {};
        const bool halfWritten = TRY(Login::isHalfWritten(own.login, stored));
        if (halfWritten || !sys::makeFolders(sys::parentPath(path)) ||
            !sys::replaceFile(path, own.login, 0600, sys::Durability::Unsynced))
            return {};
        written.insert(path);
    }
    note(file, {digest::sha256(own.login), digest::sha256(own.login)});
    return {};
}

Result<> LoginCopies::deliver(Moment moment)
{
    TRY(forEachFile([&](const File& file) { return deliver(file, moment); }));
    m_foreign.clear();
    return {};
}

Result<> LoginCopies::deliver(const File& file, Moment moment)
{
    const std::string path = sys::joinPath(m_store, file.id);
    if (!sys::exists(path) && !m_foreign.contains(file.id))
        return {};
    const auto stored = sys::exists(path) ? sys::readFile(path) : Result<std::string>();
    const auto seen = m_seen.find(file.id);
    if (!stored ||
        (moment != Moment::Start && seen != m_seen.end() && seen->second.stored == digest::sha256(*stored)))
        return {};
    const Found own = TRY(look(file));
    if (own.state == Found::State::Unusable && moment != Moment::Start)
        return {};
    // What the user's settings and the start have chosen for this sandbox wins over another's login.
    const std::string wanted =
        TRY(file.login->beneath(*stored, agents::offeredSettings(m_home.layout.own, file.login->path)));
    if (own.login != wanted) {
        const std::string content = TRY(file.login->putInto(
            file.login->isWholeFile() ? "" : m_files.read(file.path, agents::largestDocument).value_or(""),
            wanted));
        // If the agent has saved the file meanwhile, that write brings on another exchange.
        if (stampNow(file) != own.stamp)
            return {};
        if (content.empty())
            m_files.remove(file.path, agents::HomeFiles::Emptied::Stay);
        else if (!m_files.write(file.path, content, 0600))
            return {};
    }
    note(file, {digest::sha256(wanted), digest::sha256(*stored)});
    return {};
}

Result<> LoginCopies::rebase()
{
    return forEachFile([&](const File& file) -> Result<> {
        if (!file.login->isWholeFile())
            if (const Found own = TRY(look(file)); !own.login.empty() || m_seen.contains(file.id))
                note(file, {digest::sha256(own.login),
                            m_seen.contains(file.id) ? m_seen[file.id].stored : digest::sha256("")});
        return {};
    });
}

Result<> LoginCopies::forEachFile(const std::function<Result<>(const File&)>& step)
{
    Result<> outcome;
    for (const auto& file : files())
        if (const auto done = step(file); !done)
            outcome =
                fail(done.error().during("exchanging the login in", text::visible(m_home.shown(file.path))));
    saveLedger();
    return outcome;
}

void LoginCopies::note(const File& file, const Seen& now)
{
    m_ledgerChanged = std::exchange(m_seen[file.id], now) != now || m_ledgerChanged;
}

void LoginCopies::saveLedger()
{
    if (!m_ledgerChanged)
        return;
    Json ledger{{"version", loginLedgerVersion},
                {"store", m_store.substr(m_store.rfind("/projects/"))},
                {"seen", Json::object()}};
    for (const auto& [id, seen] : m_seen)
        ledger["seen"][id] = Json::array({seen.own, seen.stored});
    m_ledgerChanged = !sys::replaceFile(m_home.layout.own + "/logins.json", text::encodeJson(ledger), 0600,
                                        sys::Durability::Unsynced);
}

std::vector<sys::UniqueFd> LoginCopies::folders() const
{
    std::vector<sys::UniqueFd> found;
    std::set<std::string> tried;
    for (const auto& login : m_home.logins) {
        for (auto path = login.isFolder ? login.path : sys::parentPath(login.path);
             path.size() > 1 && tried.insert(path).second; path = sys::parentPath(path)) {
            if (auto folder = m_files.folder(path)) {
                found.push_back(std::move(*folder));
                break;
            }
        }
    }
    return found;
}

bool LoginCopies::hasFolderOfLogins() const
{
    return std::ranges::any_of(
        m_home.logins, [&](const Login& login) { return login.isFolder && m_files.folder(login.path); });
}

} // namespace paddock::homes
