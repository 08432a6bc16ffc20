#pragma once

#include <QJsonObject>
#include <QTimer>
#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Api;
class PortsDialog;

/// Offers a running sandbox's newest server with one click, and leads to all its ports. It keeps to one
/// line, so that a server's start does not resize the terminal.
class PortsBar : public QWidget {
    Q_OBJECT
public:
    explicit PortsBar(Api& api, QWidget* parent = nullptr);

    void setSandbox(const QJsonObject& sandbox);

signals:
    /// Each new answer of `port.list`.
    void listed(const QJsonObject& ports);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void reload();
    void present(const QJsonObject& ports);
    void useOffer();
    PortsDialog* openDialog();

    Api& m_api;
    QJsonValue m_sandbox;
    QJsonObject m_ports;
    int m_offered = 0;
    bool m_asking = false;
    QPushButton* m_offer;
    QTimer m_clock;
};

} // namespace paddock::ui
