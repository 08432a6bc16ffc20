#pragma once

#include "core/api/types/network_events.h"
#include "ui/kit/table.h"

#include <QCoreApplication>

namespace paddock::ui {

/// What one row of the connections says: of a host, of one program there, or of one HTTP request and its
/// repeats. Its text is safe to show.
struct ConnectionTotals {
    Q_DECLARE_TR_FUNCTIONS(ConnectionTotals)

public:
    enum class Kind { Host, Program, Request };

    /// With nothing counted yet.
    static ConnectionTotals ofRequest(const api::HttpEvent& event);
    bool isSameRequest(const ConnectionTotals& other) const;

    Cell subjectCell() const;
    Cell verdictCell() const;
    Cell ruleCell() const;
    QString verdictDetails() const;

    Kind kind = Kind::Host;
    QString subject; ///< HOST:PORT, or a method and path.
    QString program;
    QString rule;
    QString error;
    QString outcome; ///< A request's verdict in words.
    bool keyAdded = false;
    qint64 count = 0;
    qint64 held = 0;
    qint64 allowed = 0;
    qint64 denied = 0; ///< Connections and requests.
    qint64 sent = 0;
    qint64 received = 0;
};

} // namespace paddock::ui
