#include "ui/launch/setup_dialog.h"

#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>

namespace paddock::ui {

SetupDialog::SetupDialog(Api& api, const QString& blueprint, QWidget* parent)
    : QDialog(parent), m_api(api), m_blueprint(bytesOf(blueprint)),
      m_step(new Label({}, theme::Font::Body, theme::Color::Muted)), m_bar(new QProgressBar),
      m_log(new QPlainTextEdit), m_failure(new Notice), m_button(new QPushButton(tr("Cancel set-up")))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Set-up of %1").arg(shown(m_blueprint)));
    resize(40 * fontMetrics().height(), 28 * fontMetrics().height());
    m_step->setElide(Qt::ElideRight);
    m_bar->setAccessibleName(tr("Steps done"));
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(theme::space(2));
    m_log->setAccessibleName(tr("Output of set-up"));
    m_log->setReadOnly(true);
    m_log->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_log->setFont(theme::font(theme::Font::Mono));
    m_log->setMaximumBlockCount(10000);
    // It appears while the user may still be pressing Enter.
    m_button->setAutoDefault(false);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(6), theme::space(5), theme::space(6), theme::space(5));
    layout->setSpacing(theme::space(3));
    layout->addWidget(new Paragraph(windowTitle(), theme::Font::Title));
    layout->addWidget(m_step);
    layout->addWidget(m_bar);
    layout->addWidget(m_log, 1);
    layout->addWidget(m_failure);
    layout->addWidget(m_button, 0, Qt::AlignRight);
    connect(m_button, &QPushButton::clicked, this, &SetupDialog::reject);
    api.on<api::BlueprintProgress>(this,
                                   [this](const api::BlueprintProgress& progress) { follow(progress); });
}

void SetupDialog::follow(const api::BlueprintProgress& progress)
{
    const api::Build& build = progress.build;
    if (!m_running || build.blueprint != m_blueprint)
        return;
    // Only a build's first notification has no title.
    if (build.title.empty() && m_build.empty())
        m_build = build.id;
    if (build.title.empty() || build.id != m_build)
        return;

    const auto step = static_cast<int>(build.step);
    const auto steps = static_cast<int>(build.steps);
    const auto title = shown(build.title);
    m_step->setText(step == 0
                        ? title
                        : tr("Step %1 of %2: %3").arg(QString::number(step), QString::number(steps), title));
    m_bar->setRange(0, steps);
    m_bar->setValue(step - 1);
    if (const auto lines = wireOf(progress.output); !lines.isEmpty())
        m_log->appendPlainText(lines.chopped(1));
    if (!isVisible()) {
        emit appeared();
        show();
    }
}

void SetupDialog::stopFollowing()
{
    m_running = false;
    m_bar->hide();
    m_step->hide();
    m_button->setText(tr("Close"));
    m_button->setEnabled(true);
    m_button->setDefault(true);
}

bool SetupDialog::showOutcome(const Result<>& outcome)
{
    stopFollowing();
    if (outcome || outcome.error().code() == Error::Code::Cancelled || !isVisible()) {
        done(outcome ? Accepted : Rejected);
        return false;
    }
    m_failure->complain(sentence(outcome.error()));
    return true;
}

void SetupDialog::showLog(const Result<api::BlueprintLog::Reply>& reply)
{
    stopFollowing();
    if (reply)
        m_log->setPlainText(wireOf(reply->log).trimmed());
    else if (reply.error().code() == Error::Code::NotFound)
        m_log->setPlaceholderText(tr("No set-up of this blueprint has run in this project."));
    else
        m_failure->complain(sentence(reply.error()));
    m_log->moveCursor(QTextCursor::End);
    show();
}

void SetupDialog::reject()
{
    if (!m_running)
        return QDialog::reject();
    // It closes when the call that builds is answered.
    m_button->setEnabled(false);
    m_api.call(api::BlueprintCancel{.build = m_build});
}

} // namespace paddock::ui
