#include "core/base/text/words.h"
#include "core/files/package_parsers/lock.h"

#include <algorithm>

namespace paddock::locks {
namespace {

/// "https://host".
std::string siteOf(const std::string& address)
{
    const auto scheme = address.find("://");
    return scheme == std::string::npos ? "" : address.substr(0, address.find('/', scheme + 3));
}

/// They stand in lists at several depths: of extras, of groups, and of what was asked for.
void addUvEdges(Lock& lock, const Node& list, bool isOwn)
{
    for (const Node& child : list.children) {
        if (child.key.empty() && child["name"].isScalar)
            lock.edges.push_back({&child, child["name"].text, isOwn});
        else
            addUvEdges(lock, child, isOwn);
    }
}

void addUvFile(Entry& entry, const Node& file, const std::string& source)
{
    const auto address = file["url"].text + file["path"].text + file["filename"].text;
    if (!file["hash"].text.empty())
        entry.hashes[address.substr(address.rfind('/') + 1)] = file["hash"].text;
    // An index may keep its files on another host, and that is where the code comes from.
    if (const auto site = siteOf(address); !site.empty() && site != siteOf(source))
        entry.sources.insert(site);
}

} // namespace

Result<Lock> readUv(std::string_view text)
{
    Lock lock;
    const Node& top = *lock.top = TRY(readToml(text));
    TRY(requireVersion(top["version"], "1"));
    for (const Node& node : top["package"].children) {
        std::vector<std::string> where;
        for (const Node& field : node["source"].children)
            where.push_back(field.text);
        const auto source = text::join(where, " ");
        const auto& members = top["manifest"]["members"].children;
        const bool isOwn = source == "." || (!source.contains("://") &&
                                             std::ranges::count(members, node["name"].text, &Node::text) > 0);
        Entry entry{.node = &node,
                    .name = node["name"].text,
                    .version = node["version"].text,
                    .role = isOwn ? Entry::Role::Own : Entry::Role::Package,
                    .sources = {source},
                    .proofs = {&node["source"], &node["sdist"], &node["wheels"]}};
        addUvFile(entry, node["sdist"], source);
        for (const Node& wheel : node["wheels"].children)
            addUvFile(entry, wheel, source);
        addUvEdges(lock, node, isOwn);
        lock.entries.push_back(std::move(entry));
    }
    addUvEdges(lock, top["manifest"], true);
    std::set<std::string> asked;
    for (const Edge& edge : lock.edges)
        if (edge.isOwn)
            asked.insert(edge.name);
    for (Entry& entry : lock.entries)
        entry.direct = asked.contains(entry.name);
    return lock;
}

Result<Lock> readCargo(std::string_view text)
{
    Lock lock;
    const Node& top = *lock.top = TRY(readToml(text));
    // The first two versions name none.
    if (top["version"].exists() || !top["package"].exists())
        TRY(requireVersion(top["version"], "1 2 3 4"));
    std::set<std::string> needed;
    std::set<std::string> asked; ///< A name, with a version where there are several.
    for (const Node& node : top["package"].children) {
        const bool isLocal = !node["source"].exists();
        for (const Node& edge : node["dependencies"].children) {
            lock.edges.push_back({&edge, edge.text.substr(0, edge.text.find(' ')), isLocal});
            needed.insert(lock.edges.back().name);
            if (isLocal)
                asked.insert(edge.text.substr(0, edge.text.find(" (")));
        }
    }
    for (const Node& node : top["package"].children) {
        const auto& name = node["name"].text;
        const bool isLocal = !node["source"].exists();
        Entry entry{.node = &node,
                    .name = name,
                    .version = node["version"].text,
                    .role = isLocal && !needed.contains(name) ? Entry::Role::Own : Entry::Role::Package,
                    .sources = {isLocal ? localFolder : node["source"].text},
                    .proofs = {&node["source"], &node["checksum"]},
                    .direct = asked.contains(name) || asked.contains(name + ' ' + node["version"].text)};
        if (node["checksum"].exists())
            entry.hashes[""] = node["checksum"].text;
        lock.entries.push_back(std::move(entry));
    }
    for (const Node& node : top["metadata"].children)
        if (const auto words = text::split(node.key, ' '); words.size() > 2 && words[0] == "checksum")
            lock.entries.push_back({.node = &node,
                                    .name = words[1],
                                    .version = words[2],
                                    .role = Entry::Role::Part,
                                    .hashes = {{"", node.text}},
                                    .proofs = {&node}});
    return lock;
}

} // namespace paddock::locks
