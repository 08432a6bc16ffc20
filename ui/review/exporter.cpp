#include "ui/review/exporter.h"

#include "core/api/types/destination.h"
#include "ui/client/pull_status.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/outcome.h"
#include "ui/review/publish_dialog.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QRegularExpression>
#include <QSaveFile>

namespace paddock::ui {
namespace {

QString exportedCount(const std::vector<std::string>& exported)
{
    return counted(std::ssize(exported), Exporter::tr("1 file"), Exporter::tr("%1 files"));
}

QFileDialog* newFileDialog(QWidget* parent, const QString& title)
{
    auto* dialog = new QFileDialog(parent, title, QDir::homePath());
    dialog->setAttribute(Qt::WA_DeleteOnClose);

    return dialog;
}

void reportPublished(Outcome& outcome, const api::PullOpen::Reply& result)
{
    QStringList news;
    if (!result.remote.empty())
        news << Exporter::tr("Pushed %1 to %2.").arg(shown(result.branch), shown(result.remote));
    for (const auto& note : result.notes)
        news << sentence(note);
    if (!result.pullRequest)
        news << sentence(result.withoutGh);
    else if (const auto number = PullStatus::numberOf(result.pullRequest->status);
             result.outcome == api::PullOutcome::Opened)
        news << Exporter::tr("Opened pull request %1.").arg(number);
    else if (result.remote.empty())
        news << Exporter::tr("Pull request %1 already had all of the branch.").arg(number);

    const QUrl page(wireOf(result.url));
    QList<Outcome::Offer> offers;
    if (!page.isEmpty())
        offers.append({Exporter::tr("Open on %1").arg(page.host(QUrl::FullyEncoded)),
                       [page] { QDesktopServices::openUrl(page); }});
    if (!page.isEmpty() && !result.pullRequest)
        QDesktopServices::openUrl(page);
    outcome.succeed(news.join(' '), offers);
}

} // namespace

Exporter::Exporter(Operation& operation)
    : QObject(&operation), m_operation(operation), m_review(operation.review()),
      m_outcome(operation.outcome())
{}

/// The list follows the agent, so its versions may be newer than those that the user read.
void Exporter::withSeenSelection(const std::function<void(const Files&)>& use)
{
    const Files files = m_review.selection();
    std::vector<std::string> unseen;
    for (const auto& file : files)
        if (m_review.changedSinceSeen(*m_review.find(wireOf(file.path))))
            unseen.push_back(file.path);
    if (unseen.empty())
        return use(files);
    m_outcome.fail((unseen.size() == 1
                        ? tr("Nothing was exported: %1 has changed since you looked at it.")
                        : tr("Nothing was exported: %1 have changed since you looked at them."))
                       .arg(shownFiles(unseen)),
                   {{tr("Look again"), [this, path = wireOf(unseen.front())] { emit openRequested(path); }},
                    {tr("Go on anyway"), [use, files] { use(files); }}});
}

void Exporter::toProject()
{
    withSeenSelection([this](const Files& files) { write(files, {}); });
}

void Exporter::toFolder()
{
    withSeenSelection([this](const Files& files) {
        auto* dialog = newFileDialog(m_outcome.parentWidget(), tr("Export into a folder"));
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, files](const QString& folder) { write(files, folder); });
        dialog->open();
    });
}

void Exporter::write(const Files& files, const QString& folder)
{
    const api::ReviewExport params{.selection = {files}, .folder = QFile::encodeName(folder).toStdString()};
    const QString target = folder.isEmpty() ? m_review.projectName() : shownPath(params.folder);
    m_operation.run(params, {.progress = tr("Exporting…"), .action = tr("Export")},
                    [this, files, target](const api::ReviewExport::Reply& result) {
                        QString text = tr("Exported %1 to %2.").arg(exportedCount(result.exported), target);
                        if (!result.merged.empty())
                            text += ' ' + tr("Merged with your edits: %1.").arg(shownFiles(result.merged));
                        m_outcome.succeed(text, {{tr("Undo"), [this] { undo(); }}});
                        m_review.expectChange(files);
                    });
}

void Exporter::undo()
{
    m_operation.run(
        api::ReviewUndo{},
        {.progress = tr("Taking the export back…"),
         .asUser = true,
         .onCancelled = [this] { m_outcome.inform(tr("Cancelled. The export is still in place.")); }},
        [this](const api::Paths& result) {
            m_outcome.succeed(tr("Took back the export of %1.").arg(shownFiles(result.paths)));
        });
}

void Exporter::toBranch()
{
    withSeenSelection([this](const Files& files) {
        openBranchDialog(files, PublishDialog::openPullOf(m_review).has_value());
    });
}

void Exporter::toDestinations()
{
    withSeenSelection([this](const Files& files) {
        const auto destinations = BranchDialog::differentDestinations(m_review, files);
        openBranchDialog(files, destinations.isEmpty() && PublishDialog::openPullOf(m_review).has_value(),
                         destinations);
    });
}

void Exporter::toPullRequest()
{
    withSeenSelection([this](const Files& files) { openBranchDialog(files, true); });
}

void Exporter::openBranchDialog(const Files& files, bool publishes, const QStringList& destinations)
{
    m_outcome.clear();
    BranchDialog* dialog = nullptr;
    if (publishes) {
        auto* publishing = new PublishDialog(m_review, files, m_outcome.parentWidget());
        connect(publishing, &PublishDialog::published, this,
                [this](const api::PullOpen::Reply& result) { reportPublished(m_outcome, result); });
        dialog = publishing;
    } else {
        dialog = new BranchDialog(m_review, files, m_outcome.parentWidget());
        if (!destinations.isEmpty())
            dialog->followDestinations(destinations);
    }
    connect(dialog, &BranchDialog::exported, this, [this, files](const api::ReviewExport::Reply& result) {
        if (result.commit.empty())
            return m_outcome.inform(
                tr("Nothing was exported: to git, the selection is the same as in the commit."));
        reportBranch(result);
        m_review.expectChange(files);
    });
    dialog->open();
}

void Exporter::aimAtCheckout()
{
    m_operation.run(api::ReviewDestination{.branch = ""},
                    {.progress = tr("Comparing with your checkout…"), .reads = true},
                    [this](const api::ReviewDestination::Reply&) {
                        m_outcome.inform(tr("The list now has all that your checkout lacks."));
                    });
}

void Exporter::reportBranch(const api::ReviewExport::Reply& result)
{
    QList<Outcome::Offer> offers{{tr("Undo"), [this] { undo(); }}};
    if (!result.remote.empty())
        offers.prepend({tr("Push to %1").arg(shown(result.remote).replace('&', "&&")),
                        [this, branch = result.branch] { push(branch); }});
    m_outcome.succeed(
        tr("Exported %1 to the branch %2, as %3.")
                .arg(exportedCount(result.exported), shown(result.branch), shown(result.commit).left(7)) +
            (result.note.empty() ? QString() : ' ' + tr("Note: %1.").arg(shown(result.note))),
        offers);
}

void Exporter::push(const std::string& branch)
{
    const auto stopped = [this, branch] {
        m_outcome.inform(tr("The push was stopped. The remote may already have the branch."),
                         {{tr("Push again"), [this, branch] { push(branch); }}});
    };
    m_operation.run(api::ReviewPush{.branch = branch},
                    {.progress = tr("Pushing…"), .asUser = true, .onCancelled = stopped},
                    [this, branch](const api::ReviewPush::Reply& result) {
                        // Forges answer a push with the address at which to open a pull request.
                        static const QRegularExpression address(R"(remote:\s+(https://[!-~]+))");
                        const QUrl url(address.match(wireOf(result.output)).captured(1));
                        QList<Outcome::Offer> offers;
                        if (!url.host().isEmpty())
                            offers.append({tr("Go on at %1").arg(url.host(QUrl::FullyEncoded)),
                                           [url] { QDesktopServices::openUrl(url); }});
                        m_outcome.succeed(tr("Pushed %1 to %2.").arg(shown(branch), shown(result.remote)),
                                          offers);
                    });
}

void Exporter::toPatch()
{
    withSeenSelection([this](const Files& files) {
        auto* dialog = newFileDialog(m_outcome.parentWidget(), tr("Save as a patch"));
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->selectFile(wireOf(m_review.sandbox().name) + ".patch");
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, files](const QString& target) { fetchPatch(files, target, {}); });
        dialog->open();
    });
}

void Exporter::fetchPatch(const Files& files, const QString& target, const QByteArray& sofar)
{
    m_operation.run(api::ReviewPatch{.selection = {files}, .offset = static_cast<std::size_t>(sofar.size())},
                    {.progress = tr("Making the patch…"), .reads = true},
                    [this, files, target, sofar](const api::ReviewPatch::Reply& result) {
                        const QByteArray patch = sofar + QByteArray::fromStdString(result.patch.data);
                        if (std::cmp_less(patch.size(), result.size) && patch.size() > sofar.size())
                            return fetchPatch(files, target, patch);
                        m_outcome.showBusy(tr("Saving the patch…"));
                        inBackground(
                            this,
                            [target, patch] {
                                QSaveFile file(target);
                                const bool saved = file.open(QFile::WriteOnly) &&
                                                   file.write(patch) == patch.size() && file.commit();
                                return saved ? QString() : file.errorString();
                            },
                            [this, path = shownPath(QFile::encodeName(target).toStdString()),
                             count = exportedCount(result.exported)](const QString& problem) {
                                if (problem.isEmpty())
                                    m_outcome.succeed(tr("Saved %1 as a patch in %2.").arg(count, path));
                                else
                                    m_outcome.fail(tr("Cannot write %1: %2.").arg(path, problem));
                            });
                    });
}

} // namespace paddock::ui
