#pragma once

#include <QString>

namespace paddock::ui {

/// What the middle of the window shows.
struct Place {
    enum class Kind { Welcome, Overview, Project, Sandbox, Protection, Secrets, Automation, Settings };

    Kind kind = Kind::Welcome;
    /// The project's path or the sandbox's name, as the API has it. The Overview may have an `attempt_of`.
    QString key;

    bool operator==(const Place&) const = default;
};

} // namespace paddock::ui
