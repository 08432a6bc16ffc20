#pragma once

#include "core/api/types/record.h"
#include "core/api/types/run_events.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>
#include <memory>
#include <optional>

class QComboBox;
class QPushButton;
class QSlider;

namespace paddock::ui {

class Api;
class Label;
class Placeholder;
class TerminalView;

/// Plays back what one of a sandbox's terminals showed.
class ReplayPane : public QWidget {
    Q_OBJECT
public:
    explicit ReplayPane(Api& api, QWidget* parent = nullptr);

    /// Lists the sandbox's terminals. Given a `terminal` or `output` event it pauses at that moment, and else
    /// it plays the last main command's terminal from its start.
    void open(const std::string& sandbox, const std::optional<api::Event>& event = {});
    /// Lets go of the recording.
    void clear();
    /// The id of the terminal that is chosen, or empty.
    std::string session() const;

protected:
    void hideEvent(QHideEvent* event) override;

private:
    struct Frame {
        int ms = 0;
        QByteArray output;
        QSize size; ///< Columns and rows, if it is a change of size.
    };
    struct Terminal {
        api::Time opened;
        api::TerminalEvent event;
    };
    static QList<Frame> parse(const QByteArray& lines);

    void listTerminals(const api::AuditSearch& search, const std::optional<api::Event>& event);
    void choose(const std::optional<api::Event>& event);
    void load(std::optional<qint64> pauseAt);
    void showPlayer(bool ready);
    void setPlaying(bool playing);
    void seek(int ms);
    void tick();

    Api& m_api;
    std::string m_sandbox;
    std::vector<Terminal> m_listed; ///< One for each item of m_terminals.
    std::unique_ptr<QObject> m_calls;
    TerminalView* m_view;
    Placeholder* m_placeholder;
    QComboBox* m_terminals;
    QPushButton* m_play;
    QSlider* m_position;
    Label* m_time;
    QComboBox* m_speed;

    QList<Frame> m_frames;
    qsizetype m_shown = 0; ///< How many of them the view has had.
    bool m_playing = false;
    QTimer m_ticks;
    QElapsedTimer m_sinceTick;
};

} // namespace paddock::ui
