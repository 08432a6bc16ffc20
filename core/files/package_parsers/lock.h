#pragma once

#include "core/files/package_parsers/node.h"

#include <map>
#include <memory>
#include <optional>
#include <set>

/// Lock files of every format as one kind of value.
namespace paddock::locks {

/// One entry. A package can have several: copies, or parts in different sections.
struct Entry {
    enum class Role {
        Package,
        Own,  ///< The project, or a member of its workspace.
        Part, ///< It says more of a package, but does not by itself install it.
    };

    const Node* node = nullptr;
    std::string name;
    std::string version;
    Role role = Role::Package;
    std::string alias;
    std::set<std::string> sources;
    std::map<std::string, std::string> hashes; ///< By what was hashed.
    std::vector<const Node*> proofs;           ///< Where the last two are written.
    std::optional<bool> direct;
    std::optional<bool> installScript;
};

/// Where one package asks for another.
struct Edge {
    const Node* node = nullptr;
    std::string name;
    bool isOwn = false; ///< The project asks.
};

struct Lock {
    std::unique_ptr<Node> top = std::make_unique<Node>();
    std::vector<Entry> entries;
    std::vector<Edge> edges;
};

constexpr const char* localFolder = "a local folder";

/// They fail as readJson() does.
Result<Lock> readNpm(std::string_view text);
Result<Lock> readPnpm(std::string_view text);
Result<Lock> readYarn(std::string_view text);
Result<Lock> readUv(std::string_view text);
Result<Lock> readCargo(std::string_view text);
Result<Lock> readGoMod(std::string_view text);
Result<Lock> readGoSum(std::string_view text);

/// Fails unless the first number of the format's version is one of `known`, which has spaces between them.
Result<> requireVersion(const Node& version, std::string_view known);
/// Negative if `one` is the earlier, for semantic versions and Python's.
int compareVersions(std::string_view one, std::string_view other);

} // namespace paddock::locks
