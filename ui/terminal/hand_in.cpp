#include "ui/terminal/hand_in.h"

#include "ui/common/api.h"
#include "ui/common/background.h"
#include "ui/common/label.h"
#include "ui/common/spinner.h"
#include "ui/common/wording.h"
#include "ui/requests/guarded_button.h"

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
    m_session = session;
    m_unread.push_back(gifts);
    if (std::exchange(m_isBusy, true))
        return;
    m_showSoon->start();
    next();
}

void HandIn::cancel()
{
    m_work = std::make_unique<QObject>();
    end();
}

void HandIn::end()
{
    m_isBusy = false;
    m_unread.clear();
    m_unsent.clear();
    m_showSoon->stop();
    hide();
}

void HandIn::next()
{
    if (!m_unsent.empty()) {
        const auto file = std::move(m_unsent.front());
        m_unsent.pop_front();
        const auto name = shownBytes(file.name.toStdString());
        m_progress->setText(
            m_unsent.empty() ? tr("Handing in %1…").arg(name)
                             : tr("Handing in %1, and %2 more…").arg(name, QString::number(m_unsent.size())));
        m_api.call("session.give", {{"session", m_session}, {"name", file.name}, {"data", file.base64}},
                   m_work.get(), [this](const Api::Reply& reply) {
                       if (!reply)
                           return giveUp(reply.error());
                       next();
                       emit arrived((*reply)["path"].toString());
                   });
    } else if (!m_unread.empty()) {
        m_progress->setText(tr("Getting ready to hand in…"));
        inBackground(
            m_work.get(), [gifts = std::move(m_unread.front())] { return gifts.read(); },
            [this](const Result<std::vector<Gifts::File>>& files) {
                if (!files)
                    return giveUp(files.error());
                m_unsent.assign(files->begin(), files->end());
                next();
            });
        m_unread.pop_front();
    } else {
        end();
    }
}

void HandIn::giveUp(const Error& error)
{
    end();
    emit failed(error);
}

} // namespace paddock::ui
