#pragma once

#include <QJsonObject>
#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Api;
class Badge;
class Launcher;
class Notice;
class Paragraph;
class ScrollColumn;

/// What this host enforces, and the checks that prove it. They run when the page is first shown.
class ProtectionPage : public QWidget {
    Q_OBJECT
public:
    ProtectionPage(Api& api, Launcher& launcher, QWidget* parent = nullptr);

    /// The result of host.status.
    void setHost(const QJsonObject& host);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void run();
    void takeProgress(const QString& method, const QJsonObject& params);
    void showResult(const QJsonArray& checks);
    void addCheck(const QJsonObject& check, const QString& heading);

    Launcher& m_launcher;
    Badge* m_verdict;
    QPushButton* m_run;
    Paragraph* m_host;
    Notice* m_error;
    ScrollColumn* m_checks;
    QString m_lastHeading;
    bool m_hasResult = false;
};

} // namespace paddock::ui
