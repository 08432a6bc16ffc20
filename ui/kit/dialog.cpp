#include "ui/kit/dialog.h"

#include "ui/kit/long_call.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/spinner.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QPushButton>
#include <utility>

namespace paddock::ui {

Dialog::Dialog(const QString& title, const QString& action, QWidget* parent)
    : QDialog(parent), m_fields(new QWidget), m_body(new QVBoxLayout(m_fields)), m_error(new Notice),
      m_spinner(new Spinner), m_progress(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_hide(new QPushButton(tr("Hide"))), m_cancel(new QPushButton(tr("Cancel"))),
      m_action(new QPushButton(action))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    setFixedWidth(36 * fontMetrics().height());
    m_body->setContentsMargins({});
    m_body->setSpacing(theme::space(3));
    m_progress->setElide(Qt::ElideRight);

    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(theme::space(2));
    buttons->addWidget(m_spinner);
    buttons->addWidget(m_progress, 1);
    buttons->addWidget(m_cancel);
    buttons->addWidget(m_hide);
    m_hide->hide();
    buttons->addWidget(m_action);
    auto* layout = new QVBoxLayout(this);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    layout->setContentsMargins(theme::space(6), theme::space(5), theme::space(6), theme::space(5));
    layout->setSpacing(theme::space(4));
    layout->addWidget(new Paragraph(title, theme::Font::Title));
    layout->addWidget(m_fields);
    layout->addWidget(m_error);
    layout->addLayout(buttons);

    theme::makePrimary(m_action);
    m_action->setDefault(true);
    connect(m_action, &QPushButton::clicked, this, &Dialog::submitted);
    connect(m_cancel, &QPushButton::clicked, this, &Dialog::reject);
    connect(m_hide, &QPushButton::clicked, this, [this] { QDialog::reject(); });
    connect(this, &QDialog::accepted, this, [this] {
        if (!m_hide->isHidden())
            deleteLater();
    });
}

void Dialog::makeCancelTheDefault()
{
    m_cancel->setDefault(true);
    m_cancel->setFocus();
    setAttribute(Qt::WA_KeyboardFocusChange); // Shows where Enter goes.
}

void Dialog::showBusy(const QString& progress)
{
    m_spinner->show();
    m_progress->setText(progress);
    m_error->hide();
    m_action->setEnabled(false);
    m_fields->setEnabled(false);
}

void Dialog::showHideable(const QString& progress, bool cancellable)
{
    showBusy(progress);
    setAttribute(Qt::WA_DeleteOnClose, false);
    m_hide->show();
    m_hide->setFocus();
    m_cancel->setVisible(cancellable);
    m_action->hide();
}

void Dialog::showFinishing(const QString& progress)
{
    showHideable(progress, false);
}

QObject* Dialog::showCancellable(CallCanceller& api, const QString& progress)
{
    showHideable(progress, true);
    m_call = new LongCall(this);
    m_cancelCall = [this, &api] {
        m_cancelling = true;
        showFinishing(tr("Cancelling…"));
        api.cancel(m_call, [this] { m_progress->setText(tr("Too late to cancel. Finishing…")); });
    };
    return m_call;
}

void Dialog::reject()
{
    if (m_cancelCall)
        std::exchange(m_cancelCall, {})();
    else
        QDialog::reject();
}

void Dialog::showIdle()
{
    m_cancelCall = {};
    m_cancelling = false;
    if (m_call)
        std::exchange(m_call, nullptr)->deleteLater();
    if (!m_hide->isHidden()) {
        m_action->show();
        m_cancel->show();
        m_hide->hide();
        setAttribute(Qt::WA_DeleteOnClose);
        if (isHidden())
            open();
    }
    m_spinner->hide();
    m_progress->clear();
    m_action->setEnabled(true);
    m_fields->setEnabled(true);
    // Locking the fields moved the focus to Cancel, where Enter would throw the input away.
    (m_fields->focusWidget() ? m_fields->focusWidget() : m_action)->setFocus();
}

void Dialog::showError(const Error& error)
{
    const bool cancelled = error.code() == Error::Code::Cancelled;
    if (cancelled && !m_hide->isHidden() && (m_cancelling || isHidden())) {
        QDialog::reject();
        return deleteLater();
    }
    if (!cancelled)
        m_error->complain(sentence(error));
    showIdle();
}

bool Dialog::isBusy() const
{
    return !m_fields->isEnabled();
}

bool Dialog::event(QEvent* event)
{
    const bool handled = QDialog::event(event);
    // Qt does not fit a window's height to wrapped text by itself.
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Polish)
        setFixedHeight(layout()->totalHeightForWidth(width()));
    return handled;
}

void Dialog::paintEvent(QPaintEvent*)
{
    // Some desktops give a dialog neither a frame nor a shadow.
    QPainter painter(this);
    drawBox(painter, rect(), Qt::transparent, theme::color(theme::Color::Border), 0);
}

} // namespace paddock::ui
