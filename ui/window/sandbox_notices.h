#pragma once

#include "core/api/types/sandbox.h"

#include <QSet>
#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Api;
class Notice;
class RevealRow;

/// What the daemon has to say about a sandbox: its notices and its alerts about limits, each with the
/// way to act on it. What the user dismisses stays away until its words change.
class SandboxNotices : public QWidget {
    Q_OBJECT
public:
    explicit SandboxNotices(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

private:
    QStringList notices() const;
    QStringList alerts() const;
    QString keyOf(const QString& words) const;
    QStringList undismissed(QStringList sentences) const;
    void dismiss(const QStringList& sentences);
    void refresh();

    api::Sandbox m_sandbox;
    QSet<QString> m_dismissed;
    Notice* m_notices;
    Notice* m_alerts;
    QPushButton* m_variables;
    RevealRow* m_reveal;
    Notice* m_problem; ///< Why a file was not revealed.
};

} // namespace paddock::ui
