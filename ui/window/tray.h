#pragma once

#include <QMenu>
#include <QSystemTrayIcon>

namespace paddock::ui {

class Api;
class UnseenEvents;
class State;

/// The icon in the desktop's tray, where there is one: how many requests and items of news wait, and Pause
/// and Stop for each sandbox.
class Tray : public QObject {
    Q_OBJECT
public:
    Tray(Api& api, const State& state, const UnseenEvents& unseenEvents, QObject* parent);

    QMenu& menu() { return m_menu; }
    QString toolTip() const { return m_icon.toolTip(); }

signals:
    /// An empty name stands for the window as it is.
    void showWanted(const QString& sandbox);
    void failed(const QString& sentence);

private:
    void showCount();
    QString mostPressing() const;
    void fillMenu();
    /// An entry that calls `M` for each of the sandboxes.
    template <typename M>
    void addCall(QMenu& menu, const QString& title, const QStringList& sandboxes);

    Api& m_api;
    const State& m_state;
    const UnseenEvents& m_unseenEvents;
    QMenu m_menu;
    QSystemTrayIcon m_icon{this};
    qsizetype m_count = -1;
    /// What the menu was filled for. Filling it anew would close it under the user's hand.
    std::optional<std::pair<QMap<QString, bool>, QMap<QString, QString>>> m_filledFor;
};

} // namespace paddock::ui
