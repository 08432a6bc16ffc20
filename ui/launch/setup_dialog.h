#pragma once

#include "core/api/types/blueprints.h"
#include "ui/client/api.h"

#include <QDialog>

class QPlainTextEdit;
class QProgressBar;

namespace paddock::ui {

class Label;
class Notice;

/// Shows a blueprint's set-up as it runs, or the log of its last one. It is not modal, so that set-up's
/// requests can be answered. It deletes itself when closed.
class SetupDialog : public QDialog {
    Q_OBJECT
public:
    /// Make it just before the call that builds. It shows itself only if there turns out to be work.
    SetupDialog(Api& api, const QString& blueprint, QWidget* parent);

    /// Takes that call's reply. Returns whether it stays open, to show a failure with its log.
    template <typename T>
    bool conclude(const Result<T>& reply)
    {
        return showOutcome(reply ? Result<>() : fail(reply.error()));
    }
    /// In place of a build.
    void showLog(const Result<api::BlueprintLog::Reply>& reply);
    /// While set-up runs, this cancels it.
    void reject() override;

signals:
    void appeared();

private:
    void follow(const api::BlueprintProgress& progress);
    bool showOutcome(const Result<>& outcome);
    void stopFollowing();

    Api& m_api;
    std::string m_blueprint;
    std::string m_build;
    bool m_running = true;
    Label* m_step;
    QProgressBar* m_bar;
    QPlainTextEdit* m_log;
    Notice* m_failure;
    QPushButton* m_button;
};

} // namespace paddock::ui
