#include "ui/review/check_dialog.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/framed.h"
#include "ui/review/outcome.h"
#include "ui/viewers/terminal_view.h"

#include <QBoxLayout>
#include <QFile>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {
namespace {

QString usualTestCommand(const QJsonValue& project)
{
    static const QList<std::pair<QString, QString>> signs{
        {"pnpm-lock.yaml", "pnpm test"}, {"yarn.lock", "yarn test"},    {"package.json", "npm test"},
        {"Cargo.toml", "cargo test"},    {"go.mod", "go test ./..."},   {"uv.lock", "uv run pytest"},
        {"pyproject.toml", "pytest"},    {"gradlew", "./gradlew test"}, {"pom.xml", "mvn test"},
        {"Makefile", "make test"}};
    const QString folder = QFile::decodeName(bytesOf(project).c_str());
    for (const auto& [file, command] : signs)
        if (QFile::exists(folder + '/' + file))
            return command;
    return {};
}

} // namespace

CheckDialog::CheckDialog(ReviewState& review, QWidget* parent)
    : QDialog(parent), m_review(review), m_api(&review.api()), m_command(new QLineEdit(review.testCommand())),
      m_run(new QPushButton), m_terminal(new TerminalView), m_outcome(new Outcome)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Test the selection"));
    resize(52 * fontMetrics().height(), 34 * fontMetrics().height());
    if (m_command->text().isEmpty())
        m_command->setText(usualTestCommand(review.sandbox()["project"]));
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
        new Paragraph(tr("The command runs in a fresh sandbox that holds your project as it is now, "
                         "plus only the changes that are ticked."),
                      theme::Font::Body, theme::Color::Muted));
    layout->addLayout(commandRow);
    layout->addWidget(framed(m_terminal), 1);
    layout->addWidget(m_outcome);
    setRunning(false);

    connect(m_run, &QPushButton::clicked, this, [this] { m_session.isEmpty() ? run() : stop(); });

    connect(m_api, &Api::notification, this, &CheckDialog::receive);
    connect(m_api, &Api::disconnected, this, [this](const QString& reason) {
        setRunning(false);
        m_outcome->fail(reason);
    });
    connect(m_terminal, &TerminalView::input, this, [this](const QByteArray& bytes) {
        m_api->call("session.input",
                    {{"session", m_session}, {"data", QString::fromLatin1(bytes.toBase64())}});
    });
    connect(m_terminal, &TerminalView::gridChanged, this, [this] {
        const QSize grid = m_terminal->grid();
        if (m_session.isEmpty())
            m_terminal->resizeScreen(grid.height(), grid.width());
        else
            m_api->call("session.resize",
                        {{"session", m_session}, {"rows", grid.height()}, {"cols", grid.width()}});
    });
}

CheckDialog::~CheckDialog()
{
    stop();
}

void CheckDialog::stop()
{
    if (m_api && !m_sandbox.isEmpty())
        m_api->call("sandbox.stop", {{"sandbox", m_sandbox}});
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
    if (m_command->text().trimmed().isEmpty() || m_files.isEmpty())
        return m_outcome->fail(m_files.isEmpty() ? tr("Tick the changes to test first.")
                                                 : tr("Type a command first."));
    m_review.setTestCommand(m_command->text());
    m_outcome->inform(tr("Preparing the sandbox…"));
    layout()->activate();
    const QSize grid = m_terminal->grid();
    m_terminal->reset(grid.height(), grid.width());
    setRunning(true);
    m_run->setEnabled(false);

    const QJsonObject params{{"files", m_files},
                             {"command", QJsonArray{"sh", "-c", m_command->text()}},
                             {"terminal", QJsonObject{{"rows", grid.height()}, {"cols", grid.width()}}},
                             {"attach", true}};
    // The reply is taken even if the dialog has gone by then, since the tests have to be stopped.
    m_review.callAsUser(
        "review.check", params, m_api, [dialog = QPointer(this), api = m_api](const Api::Reply& reply) {
            const QString sandbox = reply.value_or(QJsonValue())["sandbox"]["name"].toString();
            if (!dialog) {
                if (reply)
                    api->call("sandbox.stop", {{"sandbox", sandbox}});
                return;
            }
            dialog->setRunning(reply.has_value());
            if (!reply)
                return dialog->m_outcome->fail(sentence(reply.error()));
            dialog->m_sandbox = sandbox;
            dialog->m_session = (*reply)["session"].toString();
            dialog->m_outcome->inform(tr("Running…"));
        });
}

void CheckDialog::receive(const QString& method, const QJsonObject& params)
{
    if (m_session.isEmpty() || params["session"] != m_session)
        return;
    if (method == "session.output") {
        m_terminal->write(QByteArray::fromBase64(params["data"].toString().toLatin1()).toStdString());
    } else if (method == "session.resized") {
        m_terminal->resizeScreen(params["rows"].toInt(), params["cols"].toInt());
    } else if (method == "session.exit") {
        setRunning(false);
        const int status = params["exit_code"].toInt();
        if (params["error"]["type"] == "stopped")
            return m_outcome->inform(tr("Stopped."));
        if (status == 0)
            m_outcome->succeed(tr("Passed in %1.").arg(shownDuration(params["duration_ms"].toInteger())));
        else
            m_outcome->fail(tr("Failed with status %1.").arg(status));
        emit checked(m_command->text(), m_files, status == 0);
    }
}

} // namespace paddock::ui
