#include "ui/viewers/hand_in.h"

#include "ui/client/api.h"
#include "ui/kit/background.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/label.h"
#include "ui/kit/long_call.h"
#include "ui/kit/spinner.h"
#include "ui/kit/wording.h"

#include <QAction>
#include <QHBoxLayout>
#include <QTimer>

namespace paddock::ui {

HandIn::HandIn(Api& api, QWidget* parent)
    : Box(theme::Color::Panel, theme::Color::Border, parent), m_api(api), m_progress(new Label),
      m_showSoon(new QTimer(this))
{
    auto* spinner = new Spinner;
    auto* button = new GuardedButton(tr("Cancel"));
    button->setAccessibleName(tr("Cancel handing in"));
    m_progress->setElide(Qt::ElideMiddle);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(2), theme::space(2), theme::space(2));
    layout->addWidget(spinner);
    layout->addWidget(m_progress, 1);
    layout->addWidget(button);
    spinner->show();
    connect(button, &QPushButton::clicked, this, &HandIn::cancel);
    // The command palette presses no guarded button, so this is the way for the keyboard.
    addAction(button->accessibleName(), this, &HandIn::cancel);

    m_showSoon->setSingleShot(true);
    m_showSoon->setInterval(300);
    connect(m_showSoon, &QTimer::timeout, this, [this] {
        show();
        emit appeared();
    });
    hide();
}

void HandIn::add(const QString& session, const Gifts& gifts)
{
    m_unchecked.emplace_back(session, gifts);
    if (m_work)
        return;
    m_work = new LongCall(this);
    m_showSoon->start();
    next();
}

void HandIn::cancel()
{
    delete std::exchange(m_work, nullptr);
    end();
}

void HandIn::end()
{
    if (m_work)
        std::exchange(m_work, nullptr)->deleteLater();
    m_unchecked.clear();
    m_unsent.clear();
    m_showSoon->stop();
    hide();
}

void HandIn::next()
{
    if (!m_unsent.empty()) {
        const auto gift = m_unsent.front();
        m_unsent.pop_front();
        send(gift);
    } else if (!m_unchecked.empty()) {
        m_progress->setText(tr("Getting ready to hand in…"));
        m_session = m_unchecked.front().first;
        inBackground(
            m_work, [gifts = m_unchecked.front().second] { return gifts.checked(); },
            [this](const Result<std::vector<Gift>>& each) {
                if (!each)
                    return giveUp(each.error());
                m_unsent.assign(each->begin(), each->end());
                next();
            });
        m_unchecked.pop_front();
    } else {
        end();
    }
}

void HandIn::send(const Gift& gift)
{
    const auto name = shownBytes(gift.name.toStdString());
    m_progress->setText(m_unsent.empty()
                            ? tr("Handing in %1…").arg(name)
                            : tr("Handing in %1, and %2 more…").arg(name, QString::number(m_unsent.size())));
    const auto conclude = [this](const Api::Reply& reply) {
        if (!reply)
            return giveUp(reply.error());
        emit arrived(m_session, (*reply)["path"].toString());
        next();
    };
    inBackground(
        m_work, [gift] { return gift.readAsBase64(); },
        [this, name = gift.name, conclude](const Result<QString>& base64) {
            if (!base64)
                return giveUp(base64.error());
            m_api.call("session.give", {{"session", m_session}, {"name", name}, {"data", *base64}}, m_work,
                       conclude);
        });
}

void HandIn::giveUp(const Error& error)
{
    end();
    emit failed(error);
}

} // namespace paddock::ui
