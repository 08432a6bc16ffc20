#include "ui/shell/status_bar.h"

#include "ui/common/api.h"
#include "ui/common/label.h"
#include "ui/common/wording.h"

#include <QBoxLayout>

namespace paddock::ui {

StatusBar::StatusBar(Api& api, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent), m_api(api), m_mark(new Mark),
      m_text(new Label({}, theme::Font::Small))
{
    setAccessibleName(tr("Status"));
    m_text->setElide(Qt::ElideRight);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(1), theme::space(4), theme::space(1));
    layout->setSpacing(theme::space(1));
    layout->addWidget(m_mark);
    layout->addWidget(m_text, 1);

    say(Symbol::Ring, theme::Color::Muted, tr("Connecting…"));
    connect(&api, &Api::connected, this, &StatusBar::check);
    connect(&api, &Api::disconnected, this,
            [this] { say(Symbol::Square, theme::Color::Muted, tr("Not connected")); });
}

void StatusBar::check()
{
    say(Symbol::Ring, theme::Color::Muted, tr("Checking what this computer enforces…"));
    m_api.call("host.status", {}, this, [this](const Api::Reply& reply) {
        if (!reply)
            return say(Symbol::Cross, theme::Color::Bad, sentence(reply.error()));
        const auto summary = sentence({Error::Code::State, bytesOf((*reply)["summary"])});
        if ((*reply)["ok"].toBool())
            return say(Symbol::Tick, theme::Color::Good, summary.chopped(1));
        say(Symbol::Cross, theme::Color::Bad, tr("No sandbox can start on this computer"));
        emit hostFailed(summary);
    });
}

void StatusBar::say(Symbol symbol, theme::Color ink, const QString& text)
{
    m_mark->set(symbol, ink);
    m_text->setText(text);
}

} // namespace paddock::ui
