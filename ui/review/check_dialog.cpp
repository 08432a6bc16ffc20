#include "ui/review/check_dialog.h"

#include "core/api/types/attempts.h"
#include "core/api/types/review_check.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/session.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/framed.h"
#include "ui/review/outcome.h"
#include "ui/viewers/terminal_view.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {

CheckDialog::CheckDialog(ReviewState& review, QWidget* parent)
    : QDialog(parent), m_review(review), m_api(&review.api()), m_command(new QLineEdit(review.testCommand())),
      m_run(new QPushButton), m_terminal(new TerminalView), m_outcome(new Outcome)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Test the selection"));
    resize(52 * fontMetrics().height(), 34 * fontMetrics().height());
    if (m_command->text().isEmpty())
        m_api->call(api::ProjectTestCommand{{.cwd = review.sandbox().project}}, this,
                    [this](const Result<api::ProjectTestCommand::Reply>& usual) {
                        if (usual && m_command->text().isEmpty())
                            m_command->setText(wireOf(usual->command));
                    });
    m_command->setAccessibleName(tr("Test command"));
    m_command->setPlaceholderText(tr("The command that runs the tests"));
    m_command->setFont(theme::font(theme::Font::Mono));
    m_terminal->setAccessibleName(tr("Test output"));

    theme::makePrimary(m_run);
    m_run->setDefault(true);

    auto* commandRow = new QHBoxLayout;
    commandRow->addWidget(m_command, 1);
    commandRow->addWidget(m_run);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(6), theme::space(5), theme::space(6), theme::space(5));
    layout->setSpacing(theme::space(3));
    layout->addWidget(new Paragraph(windowTitle(), theme::Font::Title));
    layout->addWidget(
        new Paragraph(tr("The command runs in a fresh sandbox that holds %1 as it is now, "
                         "plus only the changes that are ticked.")
                          .arg(review.extras().destination.empty()
                                   ? tr("your project")
                                   : tr("the branch %1").arg(shown(review.extras().destination))),
                      theme::Font::Body, theme::Color::Muted));
    layout->addLayout(commandRow);
    layout->addWidget(framed(m_terminal), 1);
    layout->addWidget(m_outcome);
    setRunning(false);

    connect(m_run, &QPushButton::clicked, this, [this] { m_session.empty() ? run() : stop(); });

    followSession();
    connect(m_api, &Api::disconnected, this, [this](const QString& reason) {
        setRunning(false);
        m_outcome->fail(reason);
    });
    connect(m_terminal, &TerminalView::input, this, [this](const QByteArray& bytes) {
        m_api->call(api::SessionInput{.session = m_session, .data = {bytes.toStdString()}});
    });
    connect(m_terminal, &TerminalView::gridChanged, this, [this] {
        const QSize grid = m_terminal->grid();
        if (m_session.empty())
            m_terminal->resizeScreen(grid.height(), grid.width());
        else
            m_api->call(api::SessionResize{m_session, {.rows = grid.height(), .cols = grid.width()}});
    });
}

CheckDialog::~CheckDialog()
{
    stop();
}

void CheckDialog::stop()
{
    if (m_api && !m_sandbox.empty())
        m_api->call(api::SandboxStop{m_sandbox});
}

void CheckDialog::setRunning(bool running)
{
    m_run->setText(running ? tr("Stop") : tr("Run"));
    m_run->setEnabled(true);
    m_command->setReadOnly(running);
    m_terminal->setLive(running);
    if (!running) {
        m_session.clear();
        m_sandbox.clear();
    }
}

void CheckDialog::run()
{
    m_files = m_review.selection();
    if (m_command->text().trimmed().isEmpty() || m_files.empty())
        return m_outcome->fail(m_files.empty() ? tr("Tick the changes to test first.")
                                               : tr("Type a command first."));
    m_review.setTestCommand(m_command->text());
    m_outcome->inform(tr("Preparing the sandbox…"));
    layout()->activate();
    const QSize grid = m_terminal->grid();
    m_terminal->reset(grid.height(), grid.width());
    setRunning(true);
    m_run->setEnabled(false);

    api::ReviewCheck params{.command = {"sh", "-c", bytesOf(m_command->text())}, .selection = {m_files}};
    params.session.terminal = api::TerminalOptions{.rows = grid.height(), .cols = grid.width()};
    params.session.attach = true;
    // The reply is taken even if the dialog has gone by then, since the tests have to be stopped.
    m_review.callAsUser(params, m_api,
                        [dialog = QPointer(this), client = m_api](const Result<api::Started>& reply) {
                            if (!dialog) {
                                if (reply)
                                    client->call(api::SandboxStop{reply->sandbox.name});
                                return;
                            }
                            dialog->setRunning(reply.has_value());
                            if (!reply)
                                return dialog->m_outcome->fail(sentence(reply.error()));
                            dialog->m_sandbox = reply->sandbox.name;
                            dialog->m_session = reply->session;
                            dialog->m_outcome->inform(tr("Running…"));
                        });
}

void CheckDialog::followSession()
{
    m_api->on<api::SessionOutput>(this, [this](const api::SessionOutput& output) {
        if (output.session == m_session)
            m_terminal->write(output.data.data);
    });
    m_api->on<api::SessionResized>(this, [this](const api::SessionResized& resized) {
        if (resized.session == m_session)
            m_terminal->resizeScreen(resized.rows, resized.cols);
    });
    m_api->on<api::SessionExit>(this, [this](const api::SessionExit& ended) {
        if (ended.session == m_session)
            conclude(ended.exit.outcome);
    });
}

void CheckDialog::conclude(const api::Outcome& outcome)
{
    setRunning(false);
    if (outcome.error && outcome.error->type == api::ExitCause::Stopped)
        return m_outcome->inform(tr("Stopped."));
    if (outcome.exitCode == 0)
        m_outcome->succeed(tr("Passed in %1.").arg(shownDuration(outcome.durationMs)));
    else
        m_outcome->fail(tr("Failed with status %1.").arg(outcome.exitCode));
    emit checked(m_command->text(), m_files, outcome.exitCode == 0);
}

} // namespace paddock::ui
