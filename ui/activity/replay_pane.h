#pragma once

#include <QElapsedTimer>
#include <QJsonObject>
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
    void open(const QString& sandbox, const QJsonObject& event = {});
    /// Lets go of the recording.
    void clear();
    /// The id of the terminal that is chosen, or empty.
    QString session() const;

protected:
    void hideEvent(QHideEvent* event) override;

private:
    struct Frame {
        int ms = 0;
        QByteArray output;
        QSize size; ///< Columns and rows, if it is a change of size.
    };
    static QList<Frame> parse(const QByteArray& lines);

    void listTerminals(const QJsonObject& params, const QJsonObject& event);
    void load(std::optional<qint64> pauseAt);
    void showPlayer(bool ready);
    void setPlaying(bool playing);
    void seek(int ms);
    void tick();

    Api& m_api;
    QString m_sandbox;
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
