#include "core/setup/agents/home_sync.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/setup/documents/document.h"
#include "core/setup/documents/jobs.h"

#include <mutex>

namespace paddock::agents {
namespace {

constexpr int ledgerVersion = 1;

/// What was last offered to one home by one profile: for each file its stamp and digest, and each
/// settings file whole. It lies beside the home, where no sandbox sees it.
Json readLedger(const std::string& path)
{
    Json ledger = text::decodeJson(sys::readFile(path, 64 << 20).value_or("")).value_or(Json());
    if (!ledger.is_object() || ledger["version"] != ledgerVersion || !ledger["files"].is_object() ||
        !ledger["settings"].is_object())
        return {{"version", ledgerVersion}, {"files", Json::object()}, {"settings", Json::object()}};
    return ledger;
}

class HomeSync {
public:
    HomeSync(const HomeFiles& home, const Owner& owner, Json ledger)
        : m_home(home), m_keys(owner.caller.environment), m_before(std::move(ledger)), m_after(m_before)
    {
        m_after["files"] = Json::object();
    }

    Result<> addFile(const UserFiles::File& file)
    {
        const Json& known = m_before["files"][file.target];
        const bool present = m_home.hasFile(file.target);
        if (present && known.is_object() && known.value("stamp", "") == file.stamp) {
            m_after["files"][file.target] = known;
            return {};
        }
        const std::string content = TRY(contentOf(file, m_keys));
        const std::string digest = digest::sha256(content);
        if (present && !isAsOffered(file.target) && digestOf(file.target) != digest) {
            m_after["files"][file.target] = known;
            return fail(Error::Code::Conflict,
                        "a sandbox has changed its copy; delete that inside to get yours");
        }
        TRY(m_home.write(file.target, content, file.executable ? 0755 : 0644));
        m_after["files"][file.target] = {{"stamp", file.stamp}, {"digest", digest}};
        return {};
    }

    void removeWithdrawn()
    {
        for (const auto& entry : m_before["files"].items())
            if (!m_after["files"].contains(entry.key()) && isAsOffered(entry.key()))
                m_home.remove(entry.key());
    }

    Result<> addSettings(const std::string& path, const UserFiles::Settings& settings)
    {
        Json offered = settings.offered;
        overlay(offered, settings.forced, Lists::Extend);
        jobs::SyncSettings job{.path = path,
                               .offeredBefore = text::encodeJson(m_before["settings"].value(path, Json())),
                               .offered = text::encodeJson(offered),
                               .forced = text::encodeJson(settings.forced)};
        if (m_home.hasFile(path))
            if (auto content = m_home.read(path, largestDocument))
                job.content = std::move(*content);
        const auto synced = TRY(m_worker.ask(job));
        if (!synced.wasReadable)
            m_home.setAside(path);
        if (synced.content)
            TRY(m_home.write(path, *synced.content, 0600));
        m_after["settings"][path] = std::move(offered);
        return {};
    }

    Result<> addOwnFile(const std::string& path, const std::string& content) const
    {
        return digestOf(path) == digest::sha256(content) ? Result<>() : m_home.write(path, content, 0644);
    }

    const Json& ledger() const { return m_after; }
    Result<> answered() const { return m_worker.answered(); }

private:
    std::string digestOf(const std::string& path) const
    {
        const auto content = m_home.read(path, largestDocument);
        return content ? digest::sha256(*content) : "";
    }

    bool isAsOffered(const std::string& path) const
    {
        const Json known = m_before["files"].value(path, Json());
        return known.is_object() && known.value("digest", "none") == digestOf(path);
    }

    const HomeFiles& m_home;
    confined::Worker m_worker;
    KeyFinder m_keys;
    Json m_before;
    Json m_after;
};

} // namespace

Result<std::vector<LeftOut>> syncHome(const Profile& profile, const Owner& owner, const HomeFiles& home)
{
    UserFiles found = gather(profile, owner);
    const auto note = [&](const std::string& path, const Result<>& outcome) {
        if (!outcome)
            found.leftOut.push_back({shortPath(path, owner.caller), outcome.error().message()});
    };

    const auto& layout = home.layout();
    const std::string name = "/offered/agent-" + profile.id + ".json";
    const std::string ledgerPath = layout.own + name;
    const Json before =
        readLedger(sys::exists(ledgerPath) || layout.kept.empty() ? ledgerPath : layout.kept + name);
    HomeSync sync(home, owner, before);
    for (const auto& file : found.files)
        note(file.target, sync.addFile(file));
    sync.removeWithdrawn();
    for (const auto& [path, settings] : found.settings)
        note(path, sync.addSettings(path, settings));
    for (const auto& [path, content] : found.ownFiles)
        note(path, sync.addOwnFile(path, content));
    if (sync.ledger() != before && sys::makeFolders(sys::parentPath(ledgerPath)))
        ignore(
            sys::replaceFile(ledgerPath, text::encodeJson(sync.ledger()), 0600, sys::Durability::Unsynced));
    // No command may run without the settings that are forced.
    TRY(sys::checkCancelled());
    TRY(sync.answered());
    return std::move(found.leftOut);
}

void passOnOffers(const std::string& own, const std::string& kept,
                  const std::function<bool(const std::string&)>& wasKept)
{
    static std::mutex oneAtATime;
    const std::scoped_lock lock(oneAtATime);
    const auto ledgers = sys::openFolder(own + "/offered");
    if (!ledgers)
        return;
    for (const auto& entry : sys::listFolder(ledgers->get()).value_or(std::vector<sys::FolderEntry>{})) {
        const std::string name = "/offered/" + entry.name;
        const Json from = readLedger(own + name);
        const Json before = readLedger(kept + name);
        Json after = before;
        for (const char* section : {"files", "settings"})
            for (const auto& [path, offered] : from[section].items())
                if (wasKept(path))
                    after[section][path] = offered;
        if (after != before && sys::makeFolders(kept + "/offered"))
            ignore(sys::replaceFile(kept + name, text::encodeJson(after)));
    }
}

Json offeredSettings(const std::string& own, const std::string& path)
{
    Json offered = Json::object();
    if (const auto ledgers = sys::openFolder(own + "/offered"))
        for (const auto& entry : sys::listFolder(ledgers->get()).value_or(std::vector<sys::FolderEntry>{})) {
            const Json ledger = readLedger(own + "/offered/" + entry.name);
            if (const Json one = ledger["settings"].value(path, Json()); one.is_object())
                overlay(offered, one, Lists::Replace);
        }
    return offered;
}

UserFiles inspect(const Profile& profile, const Owner& owner)
{
    UserFiles found = gather(profile, owner);
    const KeyFinder keys(owner.caller.environment);
    for (const auto& file : found.files)
        if (const auto content = contentOf(file, keys); !content) {
            const std::string shown = shortPath(file.target, owner.caller);
            std::erase(found.carried, shown);
            found.leftOut.push_back({shown, content.error().message()});
        }
    return found;
}

} // namespace paddock::agents
