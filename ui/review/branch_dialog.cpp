#include "ui/review/branch_dialog.h"

#include "core/api/types/commit_message.h"
#include "core/api/types/destination.h"
#include "core/base/sys/files.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/conflict_dialog.h"
#include "ui/review/framed.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <algorithm>
#include <map>
#include <set>

namespace paddock::ui {

BranchDialog::BranchDialog(ReviewState& review, const std::vector<api::FileChoice>& files, QWidget* parent)
    : BranchDialog(tr("Export to a branch"), 8, review, files, parent)
{}

BranchDialog::BranchDialog(const QString& title, int messageLines, ReviewState& review,
                           const std::vector<api::FileChoice>& files, QWidget* parent)
    : Dialog(title, tr("Export to the branch"), parent)
{
    const auto& last =
        review.extras().destination.empty() ? review.extras().branch : review.extras().destination;
    auto* branch = new QLineEdit(wireOf(last.empty() ? "paddock/" + review.sandbox().name : last));
    m_branch = branch;
    branch->setAccessibleName(tr("Branch"));
    branch->setFont(theme::font(theme::Font::Mono));
    auto* message = new QPlainTextEdit;
    review.call(api::ReviewMessage{.selection = {files}}, message,
                [message](const Result<api::ReviewMessage::Reply>& proposed) {
                    if (proposed && message->document()->isEmpty())
                        message->insertPlainText(wireOf(proposed->message));
                });
    // An earlier sandbox of this name may have left its branch.
    review.call(api::ReviewDestination{}, this,
                [branch, first = branch->text()](const Result<api::ReviewDestination::Reply>& reply) {
                    if (reply && branch->text() == first)
                        branch->setText(wireOf(reply->proposed));
                });
    message->setAccessibleName(tr("Commit message"));
    message->setTabChangesFocus(true);
    message->setFixedHeight(messageLines * fontMetrics().height());
    auto* commits = new QCheckBox(tr("Use the agent's own commits in place of a new one"));
    connect(commits, &QCheckBox::toggled, message, &QWidget::setDisabled);

    auto* intro = new Paragraph(
        tr("The branch gets the %1 that you ticked. Your checkout and its files stay as they are.")
            .arg(counted(std::ssize(files), tr("1 change"), tr("%1 changes"))),
        theme::Font::Body, theme::Color::Muted);
    body().addWidget(m_intro = intro);
    body().addWidget(new Label(branch->accessibleName(), theme::Font::Strong));
    body().addWidget(branch);
    m_commitFields = {new Label(message->accessibleName(), theme::Font::Strong), framed(message), commits};
    for (auto* field : std::as_const(m_commitFields))
        body().addWidget(field);
    m_commitFields << intro;
    message->setFocus();
    new QShortcut(Qt::CTRL | Qt::Key_Return, this, [this] { actionButton().click(); });

    connect(this, &Dialog::submitted, this, [=, this, &review] {
        api::ReviewExport params{.selection = {files},
                                 .branch = bytesOf(branch->text().trimmed()),
                                 .commits = commits->isChecked()};
        params.ownDestinations = m_ownDestinations != nullptr && m_ownDestinations->isChecked();
        if (!params.commits)
            params.message = bytesOf(message->toPlainText());
        commit(review, params);
    });
}

QStringList BranchDialog::differentDestinations(const ReviewState& review,
                                                const std::vector<api::FileChoice>& files)
{
    const auto& sandbox = review.sandbox();
    std::map<QString, std::string> destinations;
    for (const auto& file : files) {
        const auto sibling = std::ranges::find_if(
            sandbox.with, [&](const api::Sibling& each) { return sys::isWithin(file.path, each.path); });
        if (sibling == sandbox.with.end())
            destinations.try_emplace(review.projectName(), sandbox.destination);
        else
            destinations.try_emplace(shown(sibling->path), sibling->destination);
    }
    QStringList lines;
    std::set<std::string> different;
    for (const auto& [repository, branch] : destinations) {
        different.insert(branch);
        lines << (branch.empty() ? tr("%1 goes into your checkout.").arg(repository)
                                 : tr("%1 goes to the branch %2.").arg(repository, shown(branch)));
    }
    return different.size() > 1 ? lines : QStringList();
}

void BranchDialog::followDestinations(const QStringList& destinations)
{
    m_ownDestinations = new QCheckBox(tr("Export each repository to its own destination"));
    body().insertWidget(0, m_ownDestinations);
    connect(m_ownDestinations, &QCheckBox::toggled, this,
            [this, destinations, aboutBranch = m_intro->text(), toBranch = actionButton().text()](bool each) {
                m_branch->setDisabled(each);
                m_intro->setText(each ? destinations.join(' ') : aboutBranch);
                actionButton().setText(each ? tr("Export to each") : toBranch);
            });
    m_ownDestinations->setChecked(true);
}

void BranchDialog::hideCommitFields()
{
    for (auto* field : std::as_const(m_commitFields))
        field->hide();
    m_branch->setReadOnly(true);
}

void BranchDialog::commit(ReviewState& review, const api::ReviewExport& params)
{
    auto* waiting = showCancellable(review.api(), tr("Committing…"));
    review.callAsUser(params, waiting, [=, this, &review](const Result<api::ReviewExport::Reply>& reply) {
        if (reply) {
            emit exported(*reply);
            return finish(*reply);
        }
        const auto conflicts = review.api().errorData<api::ErrorData>().conflicts;
        showError(reply.error());
        if (conflicts.empty())
            return;
        auto* dialog = new ConflictDialog(conflicts, tr("Export"), this);
        connect(dialog, &Dialog::submitted, this, [=, this, &review] {
            auto again = params;
            for (const auto& [path, choice] : dialog->choices())
                again.merging.resolve[path] = choice;
            dialog->accept();
            commit(review, again);
        });
        dialog->open();
    });
}

} // namespace paddock::ui
