#pragma once

#include "core/api/types/daemon.h"

#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Api;
class Badge;
class Launcher;
class Notice;
class Paragraph;
class ScrollColumn;

/// What this machine enforces, and the checks that prove it. They run when the page is first shown.
class ProtectionPage : public QWidget {
    Q_OBJECT
public:
    ProtectionPage(Api& api, Launcher& launcher, QWidget* parent = nullptr);

    void setMachine(const api::MachineStatus& machine);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void run();
    void takeProgress(const api::DoctorCheck& progress);
    void showResult(const std::vector<api::Finding>& checks);
    void addCheck(const api::Finding& check, const QString& heading);

    Launcher& m_launcher;
    Badge* m_verdict;
    QPushButton* m_run;
    Paragraph* m_machine;
    Notice* m_error;
    ScrollColumn* m_checks;
    QString m_lastHeading;
    bool m_hasResult = false;
};

} // namespace paddock::ui
