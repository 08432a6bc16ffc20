#pragma once

#include "core/api/types/turns.h"
#include "ui/kit/painting.h"

#include <QCoreApplication>
#include <QList>
#include <QString>

namespace paddock::ui {

/// One line of what Paddock saw in a turn. Its text is safe to show.
struct Sighting {
    /// The last commands, with the last run of tests and the denied ones however early; then requests and
    /// hosts. There are never more than about thirty.
    static QList<Sighting> listOf(const api::Turn& turn);

    Symbol symbol = Symbol::None;
    theme::Color ink = theme::Color::Muted;
    QString subject; ///< A command or a target. It may be empty.
    QString note;
    /// A host is known by its end.
    Qt::TextElideMode elide = Qt::ElideRight;

    Q_DECLARE_TR_FUNCTIONS(Sighting)
};

} // namespace paddock::ui
