#pragma once

#include "core/base/text/json.h"
#include "core/setup/agents/routing.h"

#include <nlohmann/json.hpp>
#include <set>

namespace paddock::agents {

/// The variables, settings and arguments that the user's own agent would see, and the profiles' patterns for
/// them, which docs/reference/agent-profiles.md describes.
class OwnSetup {
public:
    struct Value {
        std::string text;
        std::string origin;  ///< In words. Empty for a pattern's own text.
        std::string pointer; ///< Of the setting that it came from, or empty.
        Words variables;     ///< That went into it.
    };
    enum class ProjectFiles { Skip, Read };

    /// Code::Unsupported if a file that may name a gateway cannot be understood.
    static Result<OwnSetup> read(const Profile& profile, const RoutingInputs& inputs,
                                 ProjectFiles projectFiles);

    /// Every text that the pattern can stand for: none if something in it is not set.
    std::vector<Value> expand(std::string_view pattern) const;
    /// The first text of the first pattern that has one.
    std::optional<Value> first(const Words& patterns) const;
    bool holdsAny(const Words& conditions) const;
    /// The names of a table's members, or with "$" those of the variables that match.
    Words namesIn(const std::string& pattern) const;
    /// Makes "{name}" stand for `text`.
    void bind(const std::string& name, std::string text) { m_bound[name] = std::move(text); }

    /// Null if it is not set, or is empty.
    const Value* variable(const std::string& name) const;
    /// Whether a file of the user's gives it its value.
    bool isFromFile(const std::string& name) const { return m_fromFiles.contains(name); }
    /// Puts in what a setting's "{env:NAME}" and "{file:PATH}" stand for.
    Result<Value> substituted(Value value) const;
    bool liesInProject(const std::string& path) const;
    /// The last of the user's files that was skipped because it does, or empty.
    const std::string& skippedFile() const { return m_skippedFile; }

private:
    explicit OwnSetup(const RoutingInputs& inputs) : m_inputs(&inputs) {}

    Result<> add(const Source& source, ProjectFiles projectFiles);
    void add(const Source& source, const Json& document, const std::string& name);
    std::vector<Value> lookUp(const std::string& reference) const;
    Words argumentsOf(const std::string& option) const;
    bool holds(std::string_view condition) const;

    const RoutingInputs* m_inputs;
    std::map<std::string, Value> m_variables;
    std::set<std::string> m_fromFiles;
    Json m_settings = Json::object();
    std::map<std::string, std::string> m_bound;
    std::string m_folder; ///< Of the last file, for relative paths.
    std::string m_skippedFile;
};

} // namespace paddock::agents
