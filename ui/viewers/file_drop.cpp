#include "ui/viewers/file_drop.h"

#include "core/api/types/session.h"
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

FileDrop::FileDrop(Api& api, QWidget* parent)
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
    connect(button, &QPushButton::clicked, this, &FileDrop::cancel);
    // The command palette presses no guarded button, so this is the way for the keyboard.
    addAction(button->accessibleName(), this, &FileDrop::cancel);

    m_showSoon->setSingleShot(true);
    m_showSoon->setInterval(300);
    connect(m_showSoon, &QTimer::timeout, this, [this] {
        show();
        emit appeared();
    });
    hide();
}

void FileDrop::add(const QString& session, const DroppedFiles& droppedFiles)
{
    m_unchecked.emplace_back(session, droppedFiles);
    if (m_work)
        return;
    m_work = new LongCall(this);
    m_showSoon->start();
    next();
}

void FileDrop::cancel()
{
    delete std::exchange(m_work, nullptr);
    end();
}

void FileDrop::end()
{
    if (m_work)
        std::exchange(m_work, nullptr)->deleteLater();
    m_unchecked.clear();
    m_unsent.clear();
    m_showSoon->stop();
    hide();
}

void FileDrop::next()
{
    if (!m_unsent.empty()) {
        const auto droppedFile = m_unsent.front();
        m_unsent.pop_front();
        send(droppedFile);
    } else if (!m_unchecked.empty()) {
        m_progress->setText(tr("Getting ready to hand in…"));
        m_session = m_unchecked.front().first;
        inBackground(
            m_work, [droppedFiles = m_unchecked.front().second] { return droppedFiles.checked(); },
            [this](const Result<std::vector<DroppedFile>>& each) {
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

void FileDrop::send(const DroppedFile& droppedFile)
{
    const auto name = shownBytes(droppedFile.name.toStdString());
    m_progress->setText(m_unsent.empty()
                            ? tr("Handing in %1…").arg(name)
                            : tr("Handing in %1, and %2 more…").arg(name, QString::number(m_unsent.size())));
    const auto conclude = [this](const Result<api::SessionGive::Reply>& reply) {
        if (!reply)
            return giveUp(reply.error());
        emit arrived(m_session, wireOf(reply->path));
        next();
    };
    inBackground(
        m_work, [droppedFile] { return droppedFile.read(); },
        [this, name = droppedFile.name, conclude](const Result<std::string>& bytes) {
            if (!bytes)
                return giveUp(bytes.error());
            m_api.call(api::SessionGive{bytesOf(m_session), bytesOf(name), {*bytes}}, m_work, conclude);
        });
}

void FileDrop::giveUp(const Error& error)
{
    end();
    emit failed(error);
}

} // namespace paddock::ui
