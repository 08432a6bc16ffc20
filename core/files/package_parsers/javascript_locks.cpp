#include "core/base/text/words.h"
#include "core/files/package_parsers/lock.h"

#include <algorithm>
#include <fnmatch.h>
#include <tuple>

namespace paddock::locks {
namespace {

using NameAndRest = std::pair<std::string, std::string>;

/// "@scope/name@rest".
NameAndRest splitAtSign(std::string_view text)
{
    const auto sign = text.find('@', 1);
    return {std::string(text.substr(0, sign)), std::string(sign == text.npos ? "" : text.substr(sign + 1))};
}

bool startsWithDigit(std::string_view text)
{
    return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

/// The package and the range that are meant, also by an alias such as "npm:real@1".
NameAndRest targetOf(const std::string& name, std::string_view range)
{
    if (!range.starts_with("npm:"))
        return {name, std::string(range)};
    range.remove_prefix(4);
    return range.find('@', 1) == range.npos ? NameAndRest{name, range} : splitAtSign(range);
}

/// The registry, if that is where it keeps this very package and version. Otherwise the whole address.
std::string sourceOfTarball(const Entry& entry, const std::string& address)
{
    const auto file =
        '/' + entry.name + "/-/" + entry.name.substr(entry.name.find('/') + 1) + '-' + entry.version + ".tgz";
    return address.contains("://") && address.ends_with(file)
               ? address.substr(0, address.size() - file.size())
               : address;
}

void addHash(Entry& entry, const std::string& of, const Node& hash)
{
    entry.proofs.push_back(&hash);
    if (!hash.text.empty())
        entry.hashes[of] = hash.text;
}

bool listsEdges(const Node& node)
{
    return node.key.ends_with("ependencies") || node.key == "requires" || node.key == "specifiers";
}

void addEdges(Lock& lock, const Node& asker, bool isOwn)
{
    for (const Node& list : asker.children)
        if (listsEdges(list))
            for (const Node& edge : list.children)
                if (edge.isScalar)
                    lock.edges.push_back({&edge, targetOf(edge.key, edge.text).first, isOwn});
}

/// The tree of lockfileVersion 1, which version 2 repeats for older tools.
void addNpmTree(Lock& lock, const Node& dependencies, bool isRepeated)
{
    for (const Node& node : dependencies.children) {
        Entry entry{.node = &node, .proofs = {&node["resolved"]}};
        std::tie(entry.name, entry.version) = targetOf(node.key, node["version"].text);
        entry.alias = entry.name == node.key ? "" : node.key;
        const bool isAddress = entry.version.contains(':');
        // The other section has such a package under its real version.
        entry.role = isRepeated && isAddress ? Entry::Role::Part : Entry::Role::Package;
        if (node["bundled"].text != "true")
            entry.sources = {isAddress ? entry.version : sourceOfTarball(entry, node["resolved"].text)};
        addHash(entry, "", node["integrity"]);
        addEdges(lock, node, isAddress);
        lock.entries.push_back(std::move(entry));
        addNpmTree(lock, node["dependencies"], isRepeated);
    }
}

bool isWorkspace(const Node& root, const std::string& folder)
{
    const Node& listed = root["workspaces"];
    const auto matches = [&](const Node& pattern) {
        const auto plain = text::join(text::split(pattern.text, '/'), "/");
        return ::fnmatch(plain.c_str() + (plain.starts_with("./") ? 2 : 0), folder.c_str(), 0) == 0;
    };
    return std::ranges::any_of((listed["packages"].exists() ? listed["packages"] : listed).children, matches);
}

void addNpmPackages(Lock& lock, const Node& packages)
{
    constexpr std::string_view modules = "node_modules/";
    const Node& root = packages[""];
    std::map<std::string, const Node*> folders;
    std::set<std::string> asked;
    for (const Node& node : packages.children) {
        const bool isFolder = !node.key.contains(modules);
        const auto first = lock.edges.size();
        addEdges(lock, node, isFolder);
        if (!isFolder)
            continue;
        folders[node.key] = &node;
        if (node.key.empty() || isWorkspace(root, node.key))
            for (auto at = first; at < lock.edges.size(); ++at)
                asked.insert(lock.edges[at].node->key);
    }
    for (const Node& node : packages.children) {
        const auto last = node.key.rfind(modules);
        if (last == std::string::npos)
            continue;
        const auto place = node.key.substr(last + modules.size());
        const auto& resolved = node["resolved"].text;
        const auto folder = node["link"].text == "true" ? folders.find(resolved) : folders.end();
        const Node& about = folder == folders.end() ? node : *folder->second;
        Entry entry{.node = &node,
                    .name = about["name"].text.empty() ? place : about["name"].text,
                    .version = about["version"].text,
                    .proofs = {&node["resolved"]},
                    .direct = asked.contains(place) && last == node.key.find(modules),
                    .installScript = about["hasInstallScript"].text == "true"};
        entry.alias = entry.name == place ? "" : place;
        if (&about != &node) {
            entry.role = isWorkspace(root, resolved) ? Entry::Role::Own : Entry::Role::Package;
            lock.entries.push_back({&about, entry.name, entry.version, Entry::Role::Part});
        }
        if (node["inBundle"].text != "true" || !resolved.empty())
            entry.sources = {sourceOfTarball(entry, resolved)};
        addHash(entry, "", node["integrity"]);
        lock.entries.push_back(std::move(entry));
    }
}

/// "/name/1.0.0_peer@1" in version 5, "/name@1.0.0(peer@1)" in 6, and the same without the slash in 9.
Entry pnpmEntryFor(std::string_view key, bool isOld)
{
    Entry entry;
    key.remove_prefix(key.starts_with('/') ? 1 : 0);
    const auto slash = key.find('/', key.starts_with('@') ? key.find('/') + 1 : 0);
    key = key.substr(0, isOld ? key.find('_', slash) : key.find('('));
    std::tie(entry.name, entry.version) = isOld && slash < key.size()
                                              ? NameAndRest{key.substr(0, slash), key.substr(slash + 1)}
                                              : splitAtSign(key);
    return entry;
}

/// Gives the names under which the project asks for each package and version.
std::map<NameAndRest, std::string> addPnpmImporter(Lock& lock, const Node& importer, bool isOld)
{
    std::map<NameAndRest, std::string> asked;
    for (const Node& list : importer.children) {
        if (!listsEdges(list))
            continue;
        for (const Node& edge : list.children) {
            const auto& version = edge.isScalar ? edge.text : edge["version"].text;
            auto meant = pnpmEntryFor(version, isOld);
            if (startsWithDigit(version) || !startsWithDigit(meant.version) || version.contains(':'))
                meant = pnpmEntryFor(edge.key + (isOld ? '/' : '@') + version, isOld);
            const bool isRange = list.key == "specifiers";
            lock.edges.push_back({&edge, isRange ? targetOf(edge.key, version).first : meant.name, true});
            if (!isRange)
                asked[{meant.name, meant.version}] = edge.key;
        }
    }
    return asked;
}

void addPnpmResolution(Entry& entry, const Node& resolution)
{
    std::vector<std::string> where;
    for (const Node& field : resolution.children)
        if (field.key != "integrity" && field.key != "type")
            where.push_back(field.key == "tarball" ? sourceOfTarball(entry, field.text) : field.text);
    entry.sources = {text::join(where, " ")};
    addHash(entry, "", resolution["integrity"]);
    entry.proofs = {&resolution};
}

Result<> addPnpmDocument(Lock& lock, const Node& top)
{
    const Node& version = top["lockfileVersion"];
    TRY(requireVersion(version, "5 6 7 9"));
    const bool isOld = version.text.starts_with('5');
    auto asked = addPnpmImporter(lock, top, isOld);
    for (const Node& importer : top["importers"].children)
        asked.merge(addPnpmImporter(lock, importer, isOld));
    for (const Node* section : {&top["packages"], &top["snapshots"]}) {
        for (const Node& node : section->children) {
            Entry entry = pnpmEntryFor(node.key, isOld);
            entry.node = &node;
            auto askedAs = asked.find({entry.name, entry.version});
            if (const auto& name = node["name"].text; !name.empty()) {
                entry.name = name;
                askedAs =
                    asked.find({name, pnpmEntryFor(name + (isOld ? '/' : '@') + node.key, isOld).version});
            }
            if (!node["version"].text.empty())
                entry.version = node["version"].text;
            entry.direct = askedAs != asked.end();
            if (askedAs != asked.end() && askedAs->second != entry.name)
                entry.alias = askedAs->second;
            if (isOld || version.text.starts_with('6'))
                entry.installScript = node["requiresBuild"].text == "true";
            if (section->key == "packages")
                addPnpmResolution(entry, node["resolution"]);
            else
                entry.role = Entry::Role::Part;
            addEdges(lock, node, false);
            lock.entries.push_back(std::move(entry));
        }
    }
    return {};
}

std::string takeYarnWord(std::string_view& rest)
{
    const bool isQuoted = rest.starts_with('"');
    const auto end = std::min(isQuoted ? rest.find('"', 1) : rest.find_first_of(" ,"), rest.size());
    std::string word(isQuoted ? rest.substr(1, end - 1) : rest.substr(0, end));
    rest = text::trim(rest.substr(std::min(end + (isQuoted ? 1 : 0), rest.size())));
    return word;
}

/// Yarn 1 has a syntax of its own, for which there is no library. A block's key is its first pattern.
Result<Node> readYarnClassic(std::string_view content)
{
    Node top;
    std::vector<Node*> open{&top};
    int number = 0;
    for (const auto line : linesOf(content)) {
        ++number;
        auto rest = text::trim(line);
        if (rest.empty() || rest.starts_with('#'))
            continue;
        const auto indent = line.find_first_not_of(' ');
        const bool opens = rest.ends_with(':');
        rest.remove_suffix(opens ? 1 : 0);
        Node node{.key = takeYarnWord(rest), .isScalar = !opens, .line = number};
        if (!opens)
            node.text = takeYarnWord(rest);
        if (indent % 2 != 0 || indent / 2 >= std::min(open.size(), deepestNode) ||
            (!opens && (indent == 0 || !rest.empty() || line.contains('\\'))))
            return fail(Error::Code::Invalid, "line " + std::to_string(number) + " is not as Yarn writes it");
        open.resize(indent / 2 + 1);
        Node& added = open.back()->children.emplace_back(std::move(node));
        if (opens)
            open.push_back(&added);
    }
    return top;
}

void addYarnClassic(Lock& lock)
{
    for (const Node& node : lock.top->children) {
        const auto [place, range] = splitAtSign(node.key);
        Entry entry{.node = &node,
                    .name = targetOf(place, range).first,
                    .version = node["version"].text,
                    .proofs = {&node["resolved"]}};
        entry.alias = entry.name == place ? "" : place;
        auto address = node["resolved"].exists() ? node["resolved"].text : range.contains(':') ? range : "";
        if (const auto mark = address.find(".tgz#"); mark != std::string::npos) {
            entry.hashes["sha1"] = address.substr(mark + 5);
            address.resize(mark + 4);
        }
        entry.sources = {sourceOfTarball(entry, address)};
        addHash(entry, "", node["integrity"]);
        addEdges(lock, node, false);
        lock.entries.push_back(std::move(entry));
    }
}

Result<> addYarnBerry(Lock& lock, const Node& top)
{
    TRY(requireVersion(top["__metadata"]["version"], "4 5 6 7 8 9 10"));
    std::set<std::string> asked;
    for (const Node& node : top.children)
        if (node["resolution"].text.contains("@workspace:"))
            for (const Node& edge : node["dependencies"].children)
                asked.insert({edge.key + '@' + edge.text, edge.key + "@npm:" + edge.text});
    for (const Node& node : top.children) {
        if (node.key == "__metadata")
            continue;
        const auto [name, reference] = splitAtSign(node["resolution"].text);
        const auto place = splitAtSign(node.key).first;
        const auto isAsked = [&](const std::string& pattern) {
            const auto bare = text::trim(pattern);
            return asked.contains(std::string(bare.substr(0, bare.find("::"))));
        };
        Entry entry{.node = &node,
                    .name = name,
                    .version = node["version"].text,
                    .role = reference.starts_with("workspace:") ? Entry::Role::Own : Entry::Role::Package,
                    .alias = place == name ? "" : place,
                    .sources = {reference == "npm:" + node["version"].text ? "" : reference},
                    .proofs = {&node["resolution"]},
                    .direct = std::ranges::any_of(text::split(node.key, ','), isAsked)};
        // Yarn patches a few packages by itself, and lists each a second time.
        const auto own = "patch:" + name + "@npm%3A" + entry.version + '#';
        const bool isPatched = reference.starts_with(own + "optional!builtin<") ||
                               reference.starts_with(own + "~builtin<") ||
                               reference.starts_with(own + "builtin<");
        if (isPatched)
            entry.sources = {""};
        addHash(entry, isPatched ? "patched" : "", node["checksum"]);
        addEdges(lock, node, entry.role == Entry::Role::Own);
        lock.entries.push_back(std::move(entry));
    }
    return {};
}

} // namespace

Result<Lock> readNpm(std::string_view text)
{
    Lock lock;
    const Node& top = *lock.top = TRY(readJson(text));
    // A shrinkwrap from before npm 5 names no version.
    if (top["lockfileVersion"].exists() || !top["dependencies"].exists())
        TRY(requireVersion(top["lockfileVersion"], "1 2 3"));
    addNpmPackages(lock, top["packages"]);
    addNpmTree(lock, top["dependencies"], top["packages"].exists());
    return lock;
}

Result<Lock> readPnpm(std::string_view text)
{
    Lock lock;
    *lock.top = TRY(readYaml(text));
    for (const Node& document : lock.top->children)
        TRY(addPnpmDocument(lock, document));
    return lock;
}

Result<Lock> readYarn(std::string_view text)
{
    Lock lock;
    if (text.starts_with("__metadata:") || text.contains("\n__metadata:")) {
        *lock.top = TRY(readYaml(text));
        for (const Node& document : lock.top->children)
            TRY(addYarnBerry(lock, document));
        return lock;
    }
    constexpr std::string_view heading = "# yarn lockfile v";
    if (const auto at = text.find(heading); at != text.npos) {
        const auto version = text.substr(at + heading.size());
        TRY(requireVersion({.text = std::string(version.substr(0, version.find_first_of(" \r\n")))}, "1"));
    }
    *lock.top = TRY(readYarnClassic(text));
    addYarnClassic(lock);
    return lock;
}

} // namespace paddock::locks
