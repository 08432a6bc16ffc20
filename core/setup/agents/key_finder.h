#pragma once

#include "core/base/sys/process.h"
#include "core/base/text/json.h"
#include "core/setup/agents/profiles.h"

namespace paddock::agents {

/// Tells what in the user's files may be a key or password: by its name, its look, or because one of the
/// user's secret variables has that value. In doubt, a setting is one, and prose is not.
class KeyFinder {
public:
    explicit KeyFinder(const sys::Environment& environment);

    bool fileHasKey(const std::string& name, std::string_view content) const;
    /// Takes them out of settings, and returns their paths. A server or hook whose command or address has
    /// one goes whole, since it would not work without.
    Words strip(Json& settings) const;

private:
    bool textHasKey(std::string_view content) const;
    bool valueHasKey(const std::string& value) const;
    bool launchHasKey(const Json& value) const;
    bool isKey(const std::string& table, const std::string& name, const Json& value) const;
    void strip(Json& value, const std::string& table, const std::string& path, Words& removed) const;

    Words m_known;
};

} // namespace paddock::agents
