#include "ui/window/status_bar.h"

#include "ui/client/api.h"
#include "ui/kit/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>

namespace paddock::ui {

StatusBar::StatusBar(Api& api, QWidget* parent) : QPushButton(parent), m_api(api)
{
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
    setToolTip(tr("Open Protection"));
    say(Symbol::Ring, theme::Color::Muted, tr("Connecting…"));
    connect(&api, &Api::connected, this, &StatusBar::check);
    connect(&api, &Api::disconnected, this,
            [this] { say(Symbol::Square, theme::Color::Muted, tr("Not connected")); });
}

void StatusBar::offerCommands(QAction* action)
{
    auto* link =
        new QPushButton(tr("%1 for commands").arg(action->shortcut().toString(QKeySequence::NativeText)));
    link->setAccessibleName(action->text());
    link->setFont(theme::font(theme::Font::Small));
    link->setFocusPolicy(Qt::NoFocus);
    theme::makeLink(link);
    connect(link, &QPushButton::clicked, action, &QAction::trigger);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, theme::space(2), 0);
    row->addWidget(link, 0, Qt::AlignRight);
}

QSize StatusBar::sizeHint() const
{
    return {0, fontMetrics().height() + theme::space(2) + 2};
}

void StatusBar::paintEvent(QPaintEvent*)
{
    using theme::Color;
    QPainter painter(this);
    painter.fillRect(rect(), theme::color(hasFocus() ? Color::Selection : Color::Panel));
    const QRect mark(theme::space(4), 0, symbolWidth(), height());
    drawSymbol(painter, mark, m_symbol, theme::color(m_ink));
    drawText(painter,
             rect().adjusted(mark.right() + theme::space(1), 0, -childrenRect().width() - theme::space(4), 0),
             m_words, theme::Font::Small, Color::Text);
}

void StatusBar::check()
{
    say(Symbol::Ring, theme::Color::Muted, tr("Checking what this computer enforces…"));
    m_api.call(api::HostStatus{}, this, [this](const Result<api::MachineStatus>& reply) {
        if (!reply)
            return say(Symbol::Cross, theme::Color::Bad, sentence(reply.error()));
        if (reply->ok)
            say(Symbol::Tick, theme::Color::Good, sentence(reply->summary).chopped(1));
        else
            say(Symbol::Cross, theme::Color::Bad, tr("No sandbox can start on this computer"));
        emit machineChecked(*reply);
    });
}

void StatusBar::say(Symbol symbol, theme::Color ink, const QString& words)
{
    m_symbol = symbol;
    m_ink = ink;
    m_words = words;
    setAccessibleName(tr("Status: %1").arg(words));
    update();
}

} // namespace paddock::ui
