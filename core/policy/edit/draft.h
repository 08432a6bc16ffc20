#pragma once

#include "core/policy/edit/import.h"
#include "core/policy/edit/jsonc.h"

#include <functional>

namespace paddock::importer {

/// A string as TOML writes it.
std::string tomlString(std::string_view text);

/// A paddock.toml in the making. Each value is checked by the policy's own reader as it comes, and one that
/// is refused is left out under `source`, the key that it came from.
class Draft {
public:
    struct Place {
        std::string table;
        std::string key; ///< As TOML writes it.
    };

    /// `value` is TOML. A second one for the same place replaces the first.
    bool set(const Place& place, const std::string& value, const std::string& source);
    /// Adds an element to a list.
    bool add(const Place& place, const std::string& element, const std::string& source);
    void leaveOut(std::string source, std::string reason);

    /// Calls `visit(text, key)` for each string of a list, and leaves out whatever else is there.
    void forEachString(const Document& list, const std::string& source,
                       const std::function<void(const std::string&, const std::string&)>& visit);
    /// Calls `visit(name, value, key)` for each member of an object. Anything but an object is left out.
    void
    forEachMember(const Document& object, const std::string& source,
                  const std::function<void(const std::string&, const Document&, const std::string&)>& visit);

    std::string text() const;
    const std::vector<LeftOut>& leftOut() const { return m_leftOut; }

private:
    struct Line {
        Place place;
        bool isList = false;
        std::vector<std::string> values;
    };
    bool accepts(const Place& place, const std::string& value, const std::string& source);
    Line& lineAt(const Place& place);

    std::vector<Line> m_lines;
    std::vector<LeftOut> m_leftOut;
};

} // namespace paddock::importer
