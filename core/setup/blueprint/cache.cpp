#include "core/setup/blueprint/cache.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::blueprint {
namespace {

constexpr int cacheVersion = 1;
constexpr int deepestCached = 256;

void forEachItemField(auto& item, auto visit)
{
    visit("kind", item.kind);
    visit("name", item.name);
    visit("project", item.project);
    visit("digest", item.digest);
    visit("environment", item.environment);
    visit("needs", item.needs);
    visit("created", item.created);
    visit("bytes", item.bytes);
}

Result<std::uint64_t> unlockEntry(int parent, const std::string& name, int depth)
{
    if (depth > deepestCached)
        return fail(Error::Code::Limit, "set-up made folders more than 256 deep, which cannot be cached");
    const auto status = TRY(sys::statAt(parent, name));
    const mode_t mode = status.st_mode;
    if (S_ISSOCK(mode) || S_ISFIFO(mode))
        TRY(check(::unlinkat(parent, name.c_str(), 0), "removing a socket or FIFO"));
    const mode_t needed = S_ISDIR(mode) ? S_IRWXU : S_ISREG(mode) ? S_IRUSR : 0;
    if ((mode & needed) != needed)
        TRY(check(::fchmodat(parent, name.c_str(), (mode & 07777) | needed, 0), "unlocking a file"));
    std::uint64_t bytes = status.st_blocks * 512 / std::max<nlink_t>(S_ISDIR(mode) ? 1 : status.st_nlink, 1);
    if (!S_ISDIR(mode))
        return bytes;
    const auto folder = TRY(sys::openAt(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    for (const auto& entry : TRY(sys::listFolder(folder.get())))
        bytes += TRY(unlockEntry(folder.get(), entry.name, depth + 1));
    return bytes;
}

} // namespace

Result<std::uint64_t> unlockTree(const std::string& folder)
{
    return unlockEntry(AT_FDCWD, folder, 0);
}

Result<Cache::Item> Cache::open(const std::string& id) const
{
    const auto bytes = sys::readFile(folderOf(id) + "/item.json");
    if (!bytes)
        return fail(Error::Code::State, "what this sandbox's blueprint built is gone from " + folderOf(id) +
                                            "; start a new sandbox");
    const Json stored = TRY(text::decodeJson(*bytes));
    Item item{.id = id};
    try {
        if (stored.at("version") > cacheVersion)
            return fail(Error::Code::Unsupported,
                        folderOf(id) + " was written by a newer Paddock; update this one");
        forEachItemField(item, [&](const char* key, auto& field) { stored.at(key).get_to(field); });
    } catch (const Json::exception&) {
        return fail(Error::Code::State, folderOf(id) + " is damaged; start a new sandbox");
    }
    return item;
}

std::optional<Cache::Item> Cache::find(const std::string& key) const
{
    const auto id = sys::readFile(m_root + "/keys/" + key);
    auto item = id ? open(*id) : fail(id.error());
    return item ? std::optional(std::move(*item)) : std::nullopt;
}

std::vector<Cache::Item> Cache::list() const
{
    std::vector<Item> items;
    if (const auto folder = sys::openFolder(m_root + "/items"))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>()))
            items.push_back(open(entry.name).value_or(Item{.id = entry.name, .kind = "damaged"}));
    std::ranges::sort(items, std::greater(), &Item::created);
    return items;
}

Result<std::string> Cache::newDraft() const
{
    std::string draft = m_root + "/drafts/" + sys::randomHex(6);
    TRY(sys::makeFolders(draft));
    return draft;
}

Result<Cache::Item> Cache::commit(const std::string& draft, const std::string& key, Item item) const
{
    item.id = sys::baseName(draft);
    item.created = text::nowMs();
    item.bytes = TRY(unlockTree(draft));
    Json stored{{"version", cacheVersion}};
    forEachItemField(item, [&](const char* name, const auto& field) { stored[name] = field; });
    TRY(sys::writeFileAt(AT_FDCWD, draft + "/item.json", text::encodeJson(std::move(stored)), 0600));
    for (const char* folder : {"/items", "/keys"})
        TRY(sys::makeFolders(m_root + folder));
    // Or a crash of the machine could leave files that look whole and are not.
    TRY(check(::syncfs(TRY(sys::openFolder(draft)).get()), "saving", draft));
    TRY(check(::rename(draft.c_str(), folderOf(item.id).c_str()), "saving", draft));
    TRY(sys::replaceFile(m_root + "/keys/" + key, item.id));
    return item;
}

std::vector<Cache::Item> Cache::unneeded(std::set<std::string> used, bool all) const
{
    auto items = list();
    std::set<std::array<std::string, 3>> seen;
    for (const Item& item : items) {
        if (!all && item.kind != "damaged" && seen.insert({item.kind, item.name, item.project}).second)
            used.insert(item.id);
        if (used.contains(item.id))
            used.insert(item.needs.begin(), item.needs.end());
    }
    std::erase_if(items, [&](const Item& item) { return used.contains(item.id); });
    return items;
}

Result<std::string> Cache::withdraw(const std::string& id) const
{
    auto draft = TRY(newDraft());
    TRY(check(::rename(folderOf(id).c_str(), draft.c_str()), "removing", folderOf(id)));
    return draft;
}

void Cache::removeDrafts() const
{
    ignore(sys::removeTree(m_root + "/drafts"));
}

std::string Cache::logFile(const std::string& project, const std::string& blueprint) const
{
    return m_root + "/logs/" + digest::sha256(project + '\0' + blueprint).substr(0, 16) + ".log";
}

} // namespace paddock::blueprint
