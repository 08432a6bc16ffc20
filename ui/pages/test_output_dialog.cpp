#include "ui/pages/test_output_dialog.h"

#include "ui/kit/dialog.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>

namespace paddock::ui {
namespace {

struct TestOutputWords {
    Q_DECLARE_TR_FUNCTIONS(TestOutputWords)
};

/// Without the colours that some runners print even into a pipe.
QString readableTestOutput(const std::string& output)
{
    static const QRegularExpression colour("\x1b\\[[0-9;]*m");
    QStringList lines = wireOf(output).remove(colour).replace("\r\n", "\n").replace('\t', "    ").split('\n');
    for (auto& line : lines)
        line = shown(line);
    return lines.join('\n');
}

} // namespace

Dialog* makeTestOutputDialog(Launcher& launcher, const api::Attempt& attempt, QWidget* parent)
{
    constexpr qsizetype mostNamed = 6;
    auto* dialog = new Dialog(TestOutputWords::tr("Tests of %1").arg(shown(attempt.sandbox)),
                              TestOutputWords::tr("Test again"), parent);
    const int line = dialog->fontMetrics().height();
    dialog->setFixedWidth(52 * line);
    auto* outcome = new Paragraph;
    const Paragraph::Part command{shown(attempt.test), theme::Font::Mono};
    if (attempt.testExitCode)
        outcome->compose(
            TestOutputWords::tr("%1 ended with status %2, in a fresh sandbox with this attempt's changes."),
            {command, {QString::number(*attempt.testExitCode), theme::Font::Strong}});
    else
        outcome->compose(
            TestOutputWords::tr("%1 has not run. %2"),
            {command, {attempt.error.empty() ? QString() : sentence(attempt.error), theme::Font::Body}});
    dialog->body().addWidget(outcome);

    QStringList edited;
    for (const auto& path : attempt.testsEdited)
        edited << shown(path);
    if (edited.size() > mostNamed)
        edited = edited.first(mostNamed) << TestOutputWords::tr("and %1 more").arg(edited.size() - mostNamed);
    if (!edited.isEmpty())
        dialog->body().addWidget(
            new Paragraph(TestOutputWords::tr("It edited these tests: %1").arg(edited.join(", ")),
                          theme::Font::Body, theme::Color::Bad));

    auto* output = new QPlainTextEdit(readableTestOutput(attempt.testOutput));
    output->setAccessibleName(TestOutputWords::tr("Output of the tests"));
    output->setPlaceholderText(TestOutputWords::tr("They printed nothing."));
    output->setReadOnly(true);
    output->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    output->setFont(theme::font(theme::Font::Mono));
    output->setFixedHeight(20 * line);
    output->moveCursor(QTextCursor::End);
    dialog->body().addWidget(output);
    output->setVisible(attempt.testExitCode.has_value());

    dialog->cancelButton().setText(TestOutputWords::tr("Close"));
    theme::makePlain(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    QObject::connect(dialog, &Dialog::submitted, dialog, [dialog, attempt, &launcher] {
        dialog->showBusy(TestOutputWords::tr("Starting the tests…"));
        launcher.call(
            attempt.project, api::AttemptTest{attempt.sandbox}, dialog,
            [dialog](const auto& reply) { reply ? dialog->accept() : dialog->showError(reply.error()); });
    });
    return dialog;
}

} // namespace paddock::ui
