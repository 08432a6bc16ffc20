#pragma once

#include "core/setup/agents/profiles.h"

/// A first policy for a project, under which ordinary work raises no request. It only reads names and git's
/// settings, and grants nothing: the user still has to trust the result.
namespace paddock::proposal {

struct Line {
    std::string key; ///< "agent", "network.presets" or "network.allow".
    std::string value;
    std::string reason; ///< What was found, such as "package-lock.json". Safe to show.
};

struct Proposal {
    std::vector<Line> lines;

    /// As a paddock.toml.
    std::string text() const;
};

/// `agents` are those to choose from; with none, no agent is proposed. It blocks.
Proposal propose(const std::string& project, const std::vector<agents::Profile>& agents);

/// Makes the file. Code::Exists if anything is in its place.
Result<> writeNew(const std::string& path, const Proposal& proposal);

} // namespace paddock::proposal
