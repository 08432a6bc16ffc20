#pragma once

#include "core/policy/model/image_name.h"
#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

#include <array>

namespace paddock::policy {

/// Another git repository, shown inside as it was at one commit.
struct PinnedRepository {
    std::string url;
    std::string commit;
    std::string target; ///< Starts with "/" or "~".
};

/// One [blueprints.NAME] table, without what it extends.
struct Blueprint {
    std::string name;
    Origin origin;
    std::string description;
    std::string extends;
    std::optional<ImageName> image;
    std::string dockerfile; ///< Relative to the project, and within it.
    std::string context;    ///< The folder that its COPY reads, likewise. Empty for the Dockerfile's own.
    /// In a repository's settings, the content that the trust in them covers.
    std::optional<std::string> dockerfileText;
    std::string installAgent;
    std::vector<std::string> setup;
    std::optional<std::vector<std::string>> inputs;
    std::vector<PinnedRepository> repositories;
    /// Tables and keys whose widening values it does not take over from the settings below it.
    std::vector<std::string> without;
    std::vector<Entry> overrides;
    std::optional<std::vector<Entry>> setupNetwork;
};

/// Its keys, besides every key of keys().
constexpr std::array<std::string_view, 11> blueprintKeys{
    "description", "extends", "image",        "dockerfile", "context",      "install_agent",
    "setup",       "inputs",  "repositories", "without",    "setup_network"};

/// Reads a table of ordinary keys, whose names begin with `prefix`.
using ReadEntries = std::function<Result<std::vector<Entry>>(const Input& table, const std::string& prefix)>;

/// Reads the table `blueprints` of the file that `file` names.
Result<std::vector<std::shared_ptr<const Blueprint>>> readBlueprints(const Input& table, const Origin& file,
                                                                     const ReadEntries& readEntries);

/// All that it says, for the user to judge.
std::vector<Permission> grantsOf(const Blueprint& blueprint);

} // namespace paddock::policy
