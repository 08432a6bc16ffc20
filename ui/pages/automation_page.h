#pragma once

#include <QWidget>

namespace paddock::ui {

class Api;
class Launcher;
class State;

/// Sandboxes that programs start: scenarios, pools, and how to connect.
class AutomationPage : public QWidget {
    Q_OBJECT
public:
    AutomationPage(Api& api, State& state, Launcher& launcher, QWidget* parent = nullptr);

signals:
    void sandboxWanted(const QString& name);

private:
    static QWidget* makeConnectView(const Api& api);
};

} // namespace paddock::ui
