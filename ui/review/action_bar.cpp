#include "ui/review/action_bar.h"

#include "ui/client/terminal_options.h"
#include "ui/kit/keys.h"
#include "ui/kit/label.h"
#include "ui/kit/wording.h"
#include "ui/review/check_dialog.h"
#include "ui/review/comment_store.h"
#include "ui/review/exporter.h"
#include "ui/review/home_dialog.h"
#include "ui/review/outcome.h"
#include "ui/review/sandbox_editor.h"
#include "ui/review/storage_dialog.h"
#include "ui/review/volumes_dialog.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFile>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {

ActionBar::ActionBar(ReviewState& review, QWidget* parent)
    : QWidget(parent), m_review(review), m_outcome(new Outcome(this)),
      m_operation(new Operation(review, *m_outcome, this)), m_exporter(new Exporter(*m_operation)),
      m_editor(new SandboxEditor(*m_operation)), m_sandbox(new QPushButton(tr("Sandbox"))),
      m_verdict(new Label({}, theme::Font::Small)), m_send(new QPushButton),
      m_test(new QPushButton(tr("Test selection…"))), m_export(new QPushButton), m_otherWays(new QPushButton),
      m_pull(new QPushButton(tr("Pull request…")))
{
    m_verdict->setElide(Qt::ElideRight);
    m_sandbox->setMenu(makeSandboxMenu());
    m_otherWays->setMenu(makeExportMenu());
    m_otherWays->setAccessibleName(tr("Other ways to export"));
    m_otherWays->setToolTip(m_otherWays->accessibleName());
    m_otherWays->setFixedWidth(theme::space(7));
    bindKeys(m_export, Qt::CTRL | Qt::SHIFT | Qt::Key_E, tr("Export the ticked files"));
    theme::makePrimary(m_export);
    theme::makePrimary(m_otherWays);

    auto* pair = new QHBoxLayout;
    pair->setSpacing(1);
    pair->addWidget(m_export);
    pair->addWidget(m_otherWays);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(m_sandbox);
    buttons->addWidget(m_verdict, 1);
    buttons->addWidget(m_send);
    buttons->addWidget(m_test);
    buttons->addWidget(m_pull);
    buttons->addLayout(pair);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(3), theme::space(3), theme::space(3));
    layout->setSpacing(theme::space(2));
    layout->addWidget(m_outcome);
    layout->addLayout(buttons);
    m_test->setVisible(review.work().isEmpty());

    connect(m_send, &QPushButton::clicked, this, &ActionBar::sendComments);
    connect(m_test, &QPushButton::clicked, this, &ActionBar::test);
    connect(m_pull, &QPushButton::clicked, m_exporter, &Exporter::toPullRequest);
    connect(m_export, &QPushButton::clicked, this, &ActionBar::exportTicked);
    connect(m_exporter, &Exporter::openRequested, this, &ActionBar::openRequested);
    connect(m_operation, &Operation::busyChanged, this, &ActionBar::refresh);
    connect(&review, &ReviewState::changesChanged, this, &ActionBar::refresh);
    connect(&review, &ReviewState::marksChanged, this, &ActionBar::refresh);
    connect(&review.comments(), &CommentStore::changed, this, &ActionBar::refresh);
    connect(&review, &ReviewState::saveFailed, this, [this](const QString& file) {
        m_outcome->fail(tr("Your ticks and marks last only until the window closes: cannot write %1.")
                            .arg(shownPath(QFile::encodeName(file).toStdString())));
    });
    refresh();
}

QMenu* ActionBar::makeExportMenu()
{
    auto* menu = new QMenu(this);
    auto* checkout = menu->addAction(tr("To your checkout instead"), m_exporter, &Exporter::aimAtCheckout);
    connect(menu, &QMenu::aboutToShow, this,
            [this, checkout] { checkout->setVisible(!m_review.extras().destination.empty()); });
    menu->addAction(tr("To a branch…"), m_exporter, &Exporter::toBranch);
    if (m_review.work().isEmpty())
        menu->addAction(tr("As a pull request…"), m_exporter, &Exporter::toPullRequest);
    menu->addAction(tr("As a patch…"), m_exporter, &Exporter::toPatch);
    menu->addAction(tr("Into a folder…"), m_exporter, &Exporter::toFolder);
    return menu;
}

QMenu* ActionBar::makeSandboxMenu()
{
    auto* menu = new QMenu(this);
    if (m_review.work().isEmpty()) {
        menu->addAction(tr("Update from the project"), m_editor, &SandboxEditor::updateFromProject);
        menu->addAction(tr("Open in your editor…"), m_editor, &SandboxEditor::openInEditor);
    }
    auto* finish = menu->addAction(tr("Finish editing"), m_editor, &SandboxEditor::closeEditorCopy);
    connect(menu, &QMenu::aboutToShow, this,
            [this, finish] { finish->setVisible(m_editor->hasEditorCopy()); });
    menu->addSeparator();
    auto* push = menu->addAction(QString(), this, [this] { m_exporter->push(m_review.extras().branch); });
    auto* undo = menu->addAction(tr("Undo the last export"), m_exporter, &Exporter::undo);
    auto* undiscard =
        menu->addAction(tr("Bring back what was last discarded"), m_editor, &SandboxEditor::undiscard);
    menu->addSeparator();
    menu->addAction(tr("Files in its home…"), this,
                    [this] { (new HomeDialog(m_review.api(), m_review.sandbox().name, this))->open(); });
    menu->addAction(tr("Volumes…"), this, [this] { (new VolumesDialog(m_review.api(), this))->open(); });
    menu->addAction(tr("Disk use…"), this, [this] { (new StorageDialog(m_review.api(), this))->open(); });
    const auto offer = [this, push, undo, undiscard] {
        const auto& extras = m_review.extras();
        push->setText(tr("Push the branch %1").arg(shown(extras.branch).replace('&', "&&")));
        push->setVisible(!extras.branch.empty());
        undo->setEnabled(extras.undo.has_value());
        undiscard->setEnabled(!extras.discarded.empty());
    };
    connect(&m_review, &ReviewState::changesChanged, menu, offer);
    offer();
    return menu;
}

void ActionBar::refresh()
{
    qint64 files = 0;
    for (const Change& change : m_review.changes())
        files += m_review.choice(change) != Qt::Unchecked ? change.files : 0;
    for (auto* button : {m_export, m_otherWays, m_test})
        button->setEnabled(files > 0 && !m_operation->isBusy());
    m_sandbox->setEnabled(m_review.isLoaded() && !m_operation->isBusy());
    const auto& branch = m_review.extras().destination;
    // With files ticked, the main button and its menu lead there.
    m_pull->setVisible(files == 0 && !m_review.extras().branch.empty() && m_review.work().isEmpty());
    m_pull->setEnabled(!m_operation->isBusy());
    QString place = fontMetrics().elidedText(branch.empty() ? m_review.projectName() : shown(branch),
                                             Qt::ElideMiddle, theme::space(32));
    m_export->setText(files == 0
                          ? tr("Export")
                          : (branch.empty() ? tr("Export %1 to %2") : tr("Export %1 to %2…"))
                                .arg(counted(files, tr("1 file"), tr("%1 files")), place.replace('&', "&&")));

    const auto unsent = std::ranges::count_if(m_review.comments().all(), &api::Comment::isUnsent);
    m_send->setVisible(unsent > 0);
    m_send->setText(counted(unsent, tr("Send 1 comment"), tr("Send %1 comments")));

    if (m_tested.command.isEmpty() || files == 0) {
        m_verdict->clear();
    } else if (m_tested.files != m_review.selection()) {
        m_verdict->setText(tr("The selection has changed since it was tested"));
        m_verdict->setInk(theme::Color::Muted);
    } else {
        m_verdict->setText((m_tested.passed ? tr("✓ Passed on exactly this selection: %1")
                                            : tr("✕ Failed on this selection: %1"))
                               .arg(shown(bytesOf(m_tested.command))));
        m_verdict->setInk(m_tested.passed ? theme::Color::Good : theme::Color::Bad);
    }
}

void ActionBar::exportTicked()
{
    if (!m_export->isEnabled())
        return;
    if (m_review.extras().destination.empty())
        m_exporter->toProject();
    else
        m_exporter->toDestinations();
}

void ActionBar::test()
{
    if (!m_check) {
        m_check = new CheckDialog(m_review, this);
        connect(m_check, &CheckDialog::checked, this,
                [this](const QString& command, const std::vector<api::FileChoice>& files, bool passed) {
                    m_tested = {command, files, passed};
                    refresh();
                });
    }
    m_check->show();
    m_check->activateWindow();
}

void ActionBar::sendComments()
{
    emit m_review.comments().aboutToSend();
    // The Terminal tab gives a new terminal its real size when it is shown.
    const api::CommentSend params{.terminal = terminalOptions({100, 30})};
    m_send->setEnabled(false);
    m_outcome->showBusy(tr("Sending…"));
    m_review.callAsUser(params, this, [this](const Result<api::CommentSend::Reply>& reply) {
        m_send->setEnabled(true);
        m_review.comments().reload();
        if (!reply)
            return m_outcome->fail(sentence(reply.error()), {{tr("Copy them"), [this] {
                                                                  QGuiApplication::clipboard()->setText(
                                                                      m_review.comments().unsentText());
                                                              }}});
        m_send->hide();
        QList<Outcome::Offer> offers;
        if (m_review.work().isEmpty())
            offers.append({tr("Show the answer"), [this] { emit answerRequested(); }});
        m_outcome->succeed(tr("Your comments were sent to %1.").arg(shown(reply->sandbox.program)), offers);
    });
}

void ActionBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(0, 0, width(), 1, theme::color(theme::Color::Border));
}

} // namespace paddock::ui
