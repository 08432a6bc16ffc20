#pragma once

#include "core/api/types/sandbox_methods.h"
#include "ui/client/api.h"

#include <QMap>
#include <QWidget>

namespace paddock::ui {

class Label;
class Placeholder;
class State;
class TabBar;
class TerminalPane;

/// The terminals of one sandbox: its main command's, and a tab for each further shell. The row of tabs is
/// always there, since one that came and went would resize the program's screen.
class TerminalTabs : public QWidget {
    Q_OBJECT
public:
    /// Calls sandbox.exec with the `context` of a folder added to the parameters.
    using Exec = std::function<void(const std::string& folder, const api::SandboxExec& params,
                                    const std::function<void(const Result<api::Started>&)>& done)>;

    TerminalTabs(Api& api, const State& state, Exec exec, QWidget* parent = nullptr);

    /// An empty name shows nothing.
    void setSandbox(const QString& name);
    /// The columns (width) and rows (height) of a terminal, if this widget had that size.
    QSize gridFor(QSize pixels) const;

private:
    struct Terminal {
        int number = 0; ///< Tells shells apart in their tabs.
        int bellsSeen = 0;
        bool hungUp = false;
    };
    struct Kept {
        QString main;
        QString current; ///< Empty for the first tab.
        QMap<QString, Terminal> terminals;
    };

    void addActions();
    void refresh();
    void fillTabs();
    void showCurrent();
    void choose(int tab);
    void openShell();
    void closeShell();

    Api& m_api;
    const State& m_state;
    Exec m_exec;
    QString m_name;
    api::Sandbox m_sandbox;
    api::Sandbox m_announced;   ///< As State has it, which a reply can be ahead of.
    QMap<QString, Kept> m_kept; ///< By sandbox.
    QStringList m_sessions;     ///< One for each tab.
    QString m_opening;          ///< The sandbox in which a shell is being started.
    TerminalPane* m_pane;
    Placeholder* m_placeholder;
    QWidget* m_strip;
    TabBar* m_tabs;
    Label* m_error;
    QAction* m_new = nullptr;
    QAction* m_close = nullptr;
    QAction* m_fileDrop = nullptr;
    QList<QAction*> m_screenActions;
};

} // namespace paddock::ui
