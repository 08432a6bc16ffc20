#pragma once

#include "core/api/types/requests.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace paddock::approvals {

using api::Scope;

/// A row of a card, such as "Folder" and a path.
using Detail = api::Request::Detail;

/// One way to say yes, such as "copy" and "As a copy".
using Choice = api::Request::Choice;

/// All that the user is shown, for any kind of request. Strings are raw bytes: clients make them safe.
/// Two questions are duplicates if `kind`, `target`, `data`, `details` and `text` are equal.
struct Question {
    api::RequestKind kind{};
    std::string target; ///< In its normal form, since grants are matched by it.
    std::string data;   ///< For the kind's own use. It is stored with the grant, and not shown.

    std::string verb;   ///< "curl wants to VERB TARGET".
    std::string risk;   ///< One sentence.
    std::string reason; ///< The agent's own words, or empty.
    std::vector<Detail> details;
    std::string textLabel; ///< The heading of `text`, such as "Body".
    std::string text;      ///< A block of several lines. The asker keeps it short, and says if it is cut.

    /// How long a yes may stand, narrowest first. The first is the default.
    std::vector<Scope> scopes{Scope::Once, Scope::Run, Scope::Hour, Scope::Project};
    std::vector<Choice> choices; ///< The first is the default. May be empty.
    /// If not empty, a yes counts only once the user has confirmed this warning too.
    std::string confirmation;

    std::string process;
    std::optional<int> pid;            ///< As the sandbox sees it.
    std::vector<std::string> ancestry; ///< Command lines, from that process upwards.

    bool isPrivate = false; ///< The question is about the private `address`.
    std::string address;
};

/// What the user says.
struct Reply {
    bool allow = false;
    std::optional<Scope> scope; ///< Empty for the default.
    std::string choice;         ///< Empty for the default.
    std::string note;           ///< For the agent.
    bool confirmed = false;
};

/// What an asker is told.
struct Answer {
    enum class By { User, Grant, Timeout, NoAsk, Flood, Failure, Ended };

    bool allow = false;
    By by = By::User;
    std::string rule;           ///< What decided, in words, with the note: "you, once", "no answer in time".
    std::string note;           ///< The user's.
    std::string text;           ///< What applying the grant returned.
    std::optional<Scope> scope; ///< Empty unless the user decided, now or earlier.
    std::string choice;
    std::string request; ///< Its id, which is also the grant's. Empty if none was made.
};

/// Names one asker's wait. It is never used again, and never 0.
using Ticket = std::uint64_t;

} // namespace paddock::approvals
