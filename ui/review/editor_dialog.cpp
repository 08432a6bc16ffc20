#include "ui/review/editor_dialog.h"

#include "ui/client/caller.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QDir>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

namespace paddock::ui {
namespace {

QString programIn(const std::map<std::string, std::string>& environment, const QString& name)
{
    const auto path = environment.find("PATH");
    return QFile::decodeName(
        sys::findProgram(name.toStdString(), path == environment.end() ? "" : path->second)
            .value_or("")
            .c_str());
}

} // namespace

EditorDialog::EditorDialog(ReviewState& review, QWidget* parent)
    : Dialog(tr("Open in your editor"), tr("Open the copy"), parent), m_review(review),
      m_command(new QLineEdit)
{
    m_command->setAccessibleName(tr("Editor"));
    m_command->setPlaceholderText(tr("A command that opens a folder"));
    m_command->setFont(theme::font(theme::Font::Mono));
    body().addWidget(
        new Paragraph(tr("Your editor gets a copy of the sandbox's files, without those that run by "
                         "themselves. What you save there is carried into the sandbox.")));
    body().addWidget(new Paragraph(
        tr("⚠ An editor runs outside the sandbox, and its language servers and plug-ins can run "
           "the project's code. If it asks whether to trust the folder, say no."),
        theme::Font::Body, theme::Color::Bad));
    body().addWidget(new Label(m_command->accessibleName(), theme::Font::Strong));
    body().addWidget(m_command);

    actionButton().setEnabled(false);
    review.caller().withContext({}, this, [this](const api::Context& context) {
        m_environment = context.env;
        for (const auto* name :
             {"code", "codium", "cursor", "zed", "subl", "idea", "kate", "gvim", "emacs", "xdg-open"})
            if (m_command->text().isEmpty() && !programIn(m_environment, name).isEmpty())
                m_command->setText(name);
        actionButton().setEnabled(true);
    });

    connect(this, &Dialog::submitted, this, &EditorDialog::start);
}

void EditorDialog::start()
{
    const QStringList words = QProcess::splitCommand(m_command->text());
    const QString program = words.isEmpty() ? QString() : programIn(m_environment, words.first());
    if (program.isEmpty())
        return showError(
            {Error::Code::NotFound,
             tr("There is no such program. Type the command that starts your editor").toStdString()});
    auto* waiting = showCancellable(m_review.api(), tr("Copying the files…"));
    m_review.call(
        api::ReviewOpen{}, waiting, [this, program, words](const Result<api::ReviewOpen::Reply>& reply) {
            if (!reply)
                return showError(reply.error());
            QProcessEnvironment environment;
            for (const auto& [name, value] : m_environment)
                environment.insert(wireOf(name), wireOf(value));
            QProcess editor;
            editor.setProgram(program);
            editor.setArguments(words.mid(1) << QFile::decodeName(reply->folder.c_str()));
            editor.setProcessEnvironment(environment);
            // Launchers and shims read settings from the folder that they start in.
            editor.setWorkingDirectory(QDir::homePath());
            editor.setStandardInputFile(QProcess::nullDevice());
            if (!editor.startDetached())
                return showError({Error::Code::System, tr("The editor could not be started").toStdString()});
            emit opened(*reply);
            accept();
        });
}

} // namespace paddock::ui
