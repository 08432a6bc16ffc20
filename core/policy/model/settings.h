#pragma once

#include "core/api/types/policy_effects.h"
#include "core/policy/model/policy.h"

#include <functional>
#include <memory>

/// One layer of settings, from a paddock.toml or from the command line.
namespace paddock::policy {

constexpr std::size_t maxSettingsSize = 256 << 10;

/// One thing that a layer says, for the user to judge.
struct Permission {
    using Effect = api::Effect;

    std::string sentence; ///< Safe to show, and never shortened.
    Effect effect = Effect::Neutral;

    bool operator==(const Permission&) const = default;
};

/// What one value means. Each element of a list or table is a value of its own.
struct Meaning {
    std::string shown; ///< In normal form, and safe to show.
    Permission grant;
    std::function<void(Policy&, const Origin&)> apply;
    /// A later value of the same key and identity replaces this one. Empty if the key has just one value.
    std::string identity;
};

struct Entry {
    std::string key; ///< Such as "network.allow".
    Meaning meaning;
    Origin origin;
};

struct Blueprint;

struct Settings {
    Layer layer = Layer::CommandLine;
    /// The file, with no BOM and with LF for CRLF. Keep it to show later what has changed.
    std::string text;
    /// SHA-256 of `text`, which is exactly what was parsed. Trust is given to this.
    std::string digest;
    std::vector<Entry> entries;
    std::vector<std::shared_ptr<const Blueprint>> blueprints;

    /// Adds the value of a command-line `option`, checked as in a file: add("limits.cpus", "2", "--cpus").
    Result<> add(std::string_view key, std::string_view value, std::string option);
};

/// Reads the bytes of a paddock.toml. The error is about its first fault, as "FILE:LINE: sentence":
/// Code::Invalid, Code::Limit, or Code::Unsupported for what only a later version can do.
Result<Settings> parseSettings(std::string_view bytes, Layer layer, const std::string& file);
/// Reads the file once. Empty if there is none. Anything but a regular file is refused, without waiting.
Result<std::optional<Settings>> loadSettings(const std::string& path, Layer layer);

/// Where a layer's file is, given Places::config and the project's real path. Empty if the layer has none.
std::string settingsPath(Layer layer, const std::string& configFolder, const std::string& project);

} // namespace paddock::policy
