#include "ui/review/exporter.h"

#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/branch_dialog.h"
#include "ui/review/outcome.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QRegularExpression>
#include <QSaveFile>

namespace paddock::ui {
namespace {

QString exportedCount(const QJsonObject& result)
{
    return counted(result["exported"].toArray().size(), Exporter::tr("1 file"), Exporter::tr("%1 files"));
}

QFileDialog* newFileDialog(QWidget* parent, const QString& title)
{
    auto* dialog = new QFileDialog(parent, title, QDir::homePath());
    dialog->setAttribute(Qt::WA_DeleteOnClose);

    return dialog;
}

} // namespace

Exporter::Exporter(Operation& operation)
    : QObject(&operation), m_operation(operation), m_review(operation.review()),
      m_outcome(operation.outcome())
{}

/// The list follows the agent, so its versions may be newer than those that the user read.
void Exporter::withSeenSelection(const std::function<void(const QJsonArray&)>& use)
{
    const QJsonArray files = m_review.selection();
    QJsonArray unseen;
    for (const QJsonValue file : files)
        if (m_review.changedSinceSeen(*m_review.find(file["path"].toString())))
            unseen << file["path"];
    if (unseen.isEmpty())
        return use(files);
    m_outcome.fail(
        (unseen.size() == 1 ? tr("Nothing was exported: %1 has changed since you looked at it.")
                            : tr("Nothing was exported: %1 have changed since you looked at them."))
            .arg(namesOf(unseen)),
        {{tr("Look again"), [this, path = unseen.first().toString()] { emit openRequested(path); }},
         {tr("Go on anyway"), [use, files] { use(files); }}});
}

void Exporter::toProject()
{
    withSeenSelection([this](const QJsonArray& files) { write(files, {}); });
}

void Exporter::toFolder()
{
    withSeenSelection([this](const QJsonArray& files) {
        auto* dialog = newFileDialog(m_outcome.parentWidget(), tr("Export into a folder"));
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, files](const QString& folder) { write(files, folder); });
        dialog->open();
    });
}

void Exporter::write(const QJsonArray& files, const QString& folder)
{
    QJsonObject params{{"files", files}};
    if (!folder.isEmpty())
        params["folder"] = wireOf(QFile::encodeName(folder).toStdString());
    const QString target = folder.isEmpty() ? m_review.projectName() : shownPath(params.value("folder"));
    m_operation.run(
        {.method = "review.export", .params = params, .progress = tr("Exporting…"), .action = tr("Export")},
        [this, files, target](const QJsonObject& result) {
            QString text = tr("Exported %1 to %2.").arg(exportedCount(result), target);
            if (!result["merged"].toArray().isEmpty())
                text += ' ' + tr("Merged with your edits: %1.").arg(namesOf(result["merged"]));
            m_outcome.succeed(text, {{tr("Undo"), [this] { undo(); }}});
            m_review.expectChange(files);
        });
}

void Exporter::undo()
{
    m_operation.run(
        {.method = "review.undo",
         .progress = tr("Taking the export back…"),
         .asUser = true,
         .onCancelled = [this] { m_outcome.inform(tr("Cancelled. The export is still in place.")); }},
        [this](const QJsonObject& result) {
            m_outcome.succeed(tr("Took back the export of %1.").arg(namesOf(result["paths"])));
        });
}

void Exporter::toBranch()
{
    withSeenSelection([this](const QJsonArray& files) {
        m_outcome.clear();
        auto* dialog = new BranchDialog(m_review, files, m_outcome.parentWidget());
        connect(dialog, &BranchDialog::exported, this,
                [this, files](const QString& branch, const QJsonObject& result) {
                    if (!result["commit"].isString())
                        return m_outcome.inform(
                            tr("Nothing was exported: to git, the selection is the same as in the commit."));
                    reportBranch(branch, result);
                    m_review.expectChange(files);
                });
        dialog->open();
    });
}

void Exporter::reportBranch(const QString& branch, const QJsonObject& result)
{
    QList<Outcome::Offer> offers{{tr("Undo"), [this] { undo(); }}};
    if (result["remote"].isString())
        offers.prepend({tr("Push to %1").arg(shown(result["remote"]).replace('&', "&&")),
                        [this, branch] { push(branch); }});
    m_outcome.succeed(tr("Exported %1 to the branch %2, as %3.")
                          .arg(exportedCount(result), shown(branch), shown(result["commit"]).left(7)),
                      offers);
}

void Exporter::push(const QString& branch)
{
    const auto stopped = [this, branch] {
        m_outcome.inform(tr("The push was stopped. The remote may already have the branch."),
                         {{tr("Push again"), [this, branch] { push(branch); }}});
    };
    m_operation.run({.method = "review.push",
                     .params = {{"branch", branch}},
                     .progress = tr("Pushing…"),
                     .asUser = true,
                     .onCancelled = stopped},
                    [this, branch](const QJsonObject& result) {
                        // Forges answer a push with the address at which to open a pull request.
                        static const QRegularExpression address(R"(remote:\s+(https://[!-~]+))");
                        const QUrl url(address.match(result["output"].toString()).captured(1));
                        QList<Outcome::Offer> offers;
                        if (!url.host().isEmpty())
                            offers.append({tr("Go on at %1").arg(url.host(QUrl::FullyEncoded)),
                                           [url] { QDesktopServices::openUrl(url); }});
                        m_outcome.succeed(tr("Pushed %1 to %2.").arg(shown(branch), shown(result["remote"])),
                                          offers);
                    });
}

void Exporter::toPatch()
{
    withSeenSelection([this](const QJsonArray& files) {
        auto* dialog = newFileDialog(m_outcome.parentWidget(), tr("Save as a patch"));
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->selectFile(m_review.sandbox()["name"].toString() + ".patch");
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, files](const QString& target) { fetchPatch(files, target, {}); });
        dialog->open();
    });
}

void Exporter::fetchPatch(const QJsonArray& files, const QString& target, const QByteArray& sofar)
{
    m_operation.run(
        {"review.patch",
         {{"files", files}, {"offset", sofar.size()}},
         tr("Making the patch…"),
         false,
         {},
         true},
        [this, files, target, sofar](const QJsonObject& result) {
            const QByteArray patch = sofar + QByteArray::fromBase64(result["patch"].toString().toLatin1());
            if (patch.size() < result["size"].toInteger() && patch.size() > sofar.size())
                return fetchPatch(files, target, patch);
            m_outcome.showBusy(tr("Saving the patch…"));
            inBackground(
                this,
                [target, patch] {
                    QSaveFile file(target);
                    const bool saved =
                        file.open(QFile::WriteOnly) && file.write(patch) == patch.size() && file.commit();
                    return saved ? QString() : file.errorString();
                },
                [this, target, result](const QString& problem) {
                    if (problem.isEmpty())
                        m_outcome.succeed(
                            tr("Saved %1 as a patch in %2.").arg(exportedCount(result), shownPath(target)));
                    else
                        m_outcome.fail(tr("Cannot write %1: %2.").arg(shownPath(target), problem));
                });
        });
}

} // namespace paddock::ui
