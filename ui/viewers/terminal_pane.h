#pragma once

#include "core/api/types/codec.h"
#include "core/api/types/session.h"

#include <QHash>
#include <QWidget>
#include <memory>

namespace paddock::ui {

class Api;
class ClipboardOffer;
class FindBar;
class FileDrop;
class Placeholder;
class TerminalView;
struct DroppedFiles;

/// A terminal attached to one session of the daemon. It attaches again after a reconnect, and keeps
/// showing the last screen once the command has ended. Giving it the focus focuses the terminal.
/// While the user types, the program's screen changes size only if they zoom or resize the window, or if its
/// columns no longer fit.
class TerminalPane : public QWidget {
    Q_OBJECT

public:
    explicit TerminalPane(Api& api, QWidget* parent = nullptr);
    ~TerminalPane() override;

    /// An empty id shows nothing. Setting the same id again does nothing.
    void setSession(const QString& id);
    const QString& session() const { return m_session; }

    TerminalView& view() const { return *m_view; }
    /// Lets the user choose files, which the program gets as if they were dropped.
    void chooseFiles();

    /// Pastes text at the program's prompt. The user presses Enter, which might otherwise answer a question
    /// that the program is asking.
    void insert(const QString& text);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    enum class State { Detached, Running, Ended };

    void attach();
    void receive(const api::Notification& arrived);
    void repaintFrom(const api::Screen& screen);
    void setState(State state);
    void fit();
    void fitUnlessTyping();
    void placeBars();
    void sendInput();
    void fileDrop(const DroppedFiles& droppedFiles);
    void complain(const Error& error);
    void offerLink(const QString& address);

    Api& m_api;
    TerminalView* m_view;
    Placeholder* m_placeholder;
    FindBar* m_find;
    ClipboardOffer* m_offer;
    FileDrop* m_fileDrop;
    /// By session: the paths of files that arrived while another was on show.
    QHash<QString, QString> m_unpasted;
    QTimer* m_fitSoon;
    /// Runs for a few seconds after each key.
    QTimer* m_typing;
    /// The size that the program was last given, and what the user had chosen by then.
    struct Fitted {
        QSize grid;
        QSize window;
        int zoom = 0;
    } m_fitted;
    QString m_session;
    State m_state = State::Detached;
    /// The context of calls about this attachment, so that replies about an earlier one are dropped.
    std::unique_ptr<QObject> m_calls;
    QByteArray m_unsent;
    QString m_toInsert;
    bool m_sending = false;
    bool m_hasScreen = false; ///< Of this session.
};

} // namespace paddock::ui
