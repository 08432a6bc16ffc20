#include "ui/activity/replay_pane.h"

#include "core/api/types/run_events.h"
#include "ui/activity/record_export.h"
#include "ui/kit/background.h"
#include "ui/kit/label.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/viewers/terminal_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDateTime>
#include <QJsonDocument>
#include <QPushButton>
#include <QSlider>
#include <algorithm>

namespace paddock::ui {
namespace {

/// Playing shortens longer silences to this.
constexpr int longestPauseMs = 2000;
/// So that a seek through a long recording does not freeze the window.
constexpr qsizetype bytesPerTick = 128 << 10;

QString clockTime(int ms)
{
    return QString("%1:%2").arg(ms / 60000).arg(ms / 1000 % 60, 2, 10, QChar('0'));
}

} // namespace

ReplayPane::ReplayPane(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_view(new TerminalView), m_placeholder(new Placeholder),
      m_terminals(new QComboBox), m_play(new QPushButton(tr("Play"))),
      m_position(new QSlider(Qt::Horizontal)), m_time(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_speed(new QComboBox)
{
    m_view->setAccessibleName(tr("Replayed terminal"));
    m_view->setLive(false);
    // It takes Tab for itself, so it is not a stop on the way through the controls.
    m_view->setFocusPolicy(Qt::ClickFocus);
    m_terminals->setAccessibleName(tr("Terminal to replay"));
    m_terminals->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_position->setAccessibleName(tr("Position"));
    m_position->setSingleStep(1000);
    m_position->setPageStep(10000);
    m_speed->setAccessibleName(tr("Speed"));
    for (const int speed : {1, 2, 4, 16})
        m_speed->addItem(tr("%1×").arg(speed), speed);

    auto* controls = new QHBoxLayout;
    controls->addWidget(m_play);
    controls->addWidget(m_position, 1);
    controls->addWidget(m_time);
    controls->addWidget(m_speed);
    controls->addWidget(m_terminals);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_view, 1);
    layout->addWidget(m_placeholder, 1);
    layout->addLayout(controls);
    setFocusProxy(m_play);
    showPlayer(false);

    m_ticks.setInterval(16);
    connect(&m_ticks, &QTimer::timeout, this, &ReplayPane::tick);
    connect(m_play, &QPushButton::clicked, this, [this] { setPlaying(!m_playing); });
    connect(m_position, &QSlider::valueChanged, this, &ReplayPane::seek);
    connect(m_terminals, &QComboBox::activated, this, [this] { load({}); });
    connect(m_placeholder, &Placeholder::retry, this, [this] { open(m_sandbox); });
}

std::string ReplayPane::session() const
{
    return m_terminals->currentIndex() < 0 ? "" : m_listed.at(m_terminals->currentIndex()).event.session;
}

void ReplayPane::hideEvent(QHideEvent*)
{
    setPlaying(false);
}

void ReplayPane::clear()
{
    m_calls = std::make_unique<QObject>();
    setPlaying(false);
    m_frames.clear();
    m_shown = 0;
    m_terminals->clear();
    m_listed.clear();
    showPlayer(false);
}

void ReplayPane::open(const std::string& sandbox, const std::optional<api::Event>& event)
{
    clear();
    m_sandbox = sandbox;
    m_placeholder->showLoading(tr("Loading the recording…"));
    listTerminals({.sandbox = sandbox, .kinds = {api::nameOf(api::EventKind::Terminal)}, .newestFirst = true},
                  event);
}

void ReplayPane::listTerminals(const api::AuditSearch& search, const std::optional<api::Event>& event)
{
    m_api.call(search, m_calls.get(), [=, this](const Result<api::AuditSearch::Reply>& reply) {
        if (!reply)
            return m_placeholder->showError(tr("The recording cannot be read"), sentence(reply.error()),
                                            true);
        for (const api::FoundEvent& found : reply->found) {
            const auto terminal = found.event.as<api::TerminalEvent>();
            if (!terminal)
                continue;
            m_listed.push_back({found.event.time(), *terminal});
            const auto time = QDateTime::fromMSecsSinceEpoch(m_listed.back().opened.ms);
            m_terminals->addItem((terminal->main ? tr("Main, %1") : tr("Other, %1"))
                                     .arg(QLocale().toString(time, "d MMM HH:mm")));
        }
        if (!reply->next)
            return choose(event);
        api::AuditSearch next = search;
        next.cursor = reply->next;
        listTerminals(next, event);
    });
}

void ReplayPane::choose(const std::optional<api::Event>& event)
{
    if (m_listed.empty())
        return m_placeholder->showEmpty(tr("Nothing to replay"), tr("No command here had a terminal."));
    const auto output = event ? event->as<api::OutputEvent>() : std::nullopt;
    const auto opening = event ? event->as<api::TerminalEvent>() : std::nullopt;
    const std::string wanted = output ? output->session : opening ? opening->session : "";
    const auto found = std::ranges::find_if(m_listed, [&](const Terminal& terminal) {
        return event ? terminal.event.session == wanted : terminal.event.main;
    });
    if (found != m_listed.end())
        m_terminals->setCurrentIndex(static_cast<int>(found - m_listed.begin()));
    std::optional<qint64> pauseAt;
    if (event && output)
        pauseAt = event->time().ms - m_listed.at(m_terminals->currentIndex()).opened.ms + 1;
    load(pauseAt);
}

QList<ReplayPane::Frame> ReplayPane::parse(const QByteArray& lines)
{
    QList<Frame> frames;
    for (const auto& line : lines.split('\n')) {
        const auto parsed = QJsonDocument::fromJson(line);
        const int ms = static_cast<int>(std::clamp(parsed[0].toDouble() * 1000, 0.0, 2e9));
        const QString data = parsed[2].toString();
        if (parsed.isObject())
            frames << Frame{.size = {parsed["width"].toInt(80), parsed["height"].toInt(24)}};
        else if (parsed[1] == "r")
            frames << Frame{ms, {}, {data.section('x', 0, 0).toInt(), data.section('x', 1).toInt()}};
        else if (parsed.isArray())
            frames << Frame{ms, data.toUtf8()};
    }
    return frames;
}

void ReplayPane::load(std::optional<qint64> pauseAt)
{
    m_calls = std::make_unique<QObject>();
    setPlaying(false);
    showPlayer(false);
    m_frames.clear();
    m_shown = 0;
    m_placeholder->showLoading(tr("Loading the recording…"));
    const auto onPiece = [this](const QByteArray& piece, std::function<void()> goOn) {
        inBackground(
            m_calls.get(), [piece] { return parse(piece); },
            [this, goOn = std::move(goOn)](const QList<Frame>& frames) {
                m_frames += frames;
                goOn();
            });
    };
    const auto onLoaded = [this, pauseAt](const Result<>& loaded) {
        if (!loaded)
            return m_placeholder->showError(tr("The recording cannot be read"), sentence(loaded.error()),
                                            true);
        showPlayer(true);
        m_position->setRange(0, m_frames.isEmpty() ? 0 : m_frames.last().ms);
        m_position->setValue(
            static_cast<int>(std::clamp<qint64>(pauseAt.value_or(0), 0, m_position->maximum())));
        seek(m_position->value());
        setPlaying(!pauseAt && isVisible());
    };
    fetchExport(m_api, {.sandbox = m_sandbox, .format = api::RecordFormat::Asciicast, .session = session()},
                m_calls.get(), onPiece, onLoaded);
}

void ReplayPane::showPlayer(bool ready)
{
    m_view->setVisible(ready);
    m_placeholder->setVisible(!ready);
    for (QWidget* control : std::initializer_list<QWidget*>{m_play, m_position, m_speed, m_time})
        control->setEnabled(ready);
    m_terminals->setVisible(m_terminals->count() > 1);
}

void ReplayPane::setPlaying(bool playing)
{
    m_playing = playing;
    m_play->setText(playing ? tr("Pause") : tr("Play"));
    m_play->setAccessibleName(playing ? tr("Pause the replay") : tr("Play the replay"));
    if (!playing)
        return;
    if (m_position->value() == m_position->maximum())
        m_position->setValue(0);
    m_sinceTick.start();
    m_ticks.start();
}

void ReplayPane::seek(int ms)
{
    // A screen cannot be wound back, so it is built again.
    if (m_shown > 0 && m_frames.at(m_shown - 1).ms > ms)
        m_shown = 0;
    m_time->setText(tr("%1 of %2").arg(clockTime(ms), clockTime(m_position->maximum())));
    if (!m_ticks.isActive())
        m_ticks.start();
}

void ReplayPane::tick()
{
    const auto isDue = [this] {
        return m_shown < m_frames.size() && m_frames.at(m_shown).ms <= m_position->value();
    };
    for (qsizetype bytes = 0; isDue() && bytes < bytesPerTick; ++m_shown) {
        const Frame& frame = m_frames.at(m_shown);
        bytes += frame.output.size() + (frame.size.isValid() ? bytesPerTick / 8 : 16);
        if (m_shown == 0)
            m_view->reset(frame.size.height(), frame.size.width());
        else if (frame.size.isValid())
            m_view->resizeScreen(frame.size.height(), frame.size.width());
        m_view->write({frame.output.constData(), static_cast<std::size_t>(frame.output.size())});
    }
    const auto passed = m_playing ? m_sinceTick.restart() * m_speed->currentData().toInt() : 0;
    if (isDue() || m_position->isSliderDown())
        return;
    if (m_shown == m_frames.size())
        setPlaying(false);
    if (!m_playing)
        return m_ticks.stop();
    m_position->setValue(
        std::max(m_position->value() + static_cast<int>(passed), m_frames.at(m_shown).ms - longestPauseMs));
}

} // namespace paddock::ui
