#pragma once

#include "core/api/types/snapshots.h"
#include "core/api/types/turns.h"
#include "ui/kit/painting.h"

#include <QCoreApplication>
#include <QString>
#include <vector>

namespace paddock::ui {

/// One item of the Turns tab's list: a turn, or a point that can be compared. Its text is safe to show.
struct Entry {
    enum class Kind { Start, Turn, Snapshot, Now, OtherSandbox };

    /// Oldest first, and then the sandbox's source and forks.
    static std::vector<Entry> listOf(const api::Sandbox& sandbox, const std::vector<api::Turn>& turns,
                                     const std::vector<api::Snapshot>& snapshots,
                                     const std::vector<api::Sandbox>& ofProject);
    /// The whole of it in one line, for a screen reader.
    QString spoken() const;
    bool operator==(const Entry&) const = default;

    Kind kind = Kind::Now;
    /// Unless it is a turn, the point as the API has it.
    QString key;
    QString name;  ///< "2", "Snapshot green".
    QString facts; ///< "10:09 · 5 min · 96k tokens".
    QString files; ///< "3 files".
    Symbol symbol = Symbol::None;
    theme::Color ink = theme::Color::Muted;
    api::Time time;
    /// These are only of a turn.
    QString brief;   ///< The start of its prompt.
    QString summary; ///< "14 commands · tests failed".
    /// It came before a fork, so its commands are in the source's record.
    bool isInherited = false;
    api::Turn turn;

    Q_DECLARE_TR_FUNCTIONS(Entry)
};

/// "10:09" today, else "3 Jan, 10:09".
QString shownMoment(api::Time time);

} // namespace paddock::ui
