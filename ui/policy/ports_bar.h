#pragma once

#include "core/api/types/ports.h"
#include "core/api/types/sandbox.h"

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

    void setSandbox(const api::Sandbox& sandbox);

signals:
    /// The ports have changed. They are empty while the sandbox is not running.
    void listed(const std::optional<paddock::api::PortList::Reply>& ports);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void reload();
    void present(const std::optional<api::PortList::Reply>& ports);
    void useOffer();
    PortsDialog* openDialog();

    Api& m_api;
    std::string m_sandbox;
    std::string m_agent;
    std::optional<api::PortList::Reply> m_ports;
    std::uint16_t m_offered = 0;
    bool m_asking = false;
    QPushButton* m_offer;
    QTimer m_clock;
};

} // namespace paddock::ui
