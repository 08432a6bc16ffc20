#include "ui/changes/export_bar.h"

#include "ui/changes/outcome.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace paddock::ui {

ExportBar::ExportBar(QWidget* parent) : QWidget(parent), m_outcome(new Outcome), m_export(new QPushButton)
{
    theme::makePrimary(m_export);
    connect(m_export, &QPushButton::clicked, this, &ExportBar::exportToProject);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(theme::space(4), theme::space(3), theme::space(3), theme::space(3));
    layout->addWidget(m_outcome, 1);
    layout->addWidget(m_export);
    refresh();
}

void ExportBar::setReview(ReviewState* review)
{
    if (m_review)
        m_review->disconnect(this);
    m_review = review;
    m_outcome->clear();
    if (review) {
        connect(review, &ReviewState::changesChanged, this, &ExportBar::refresh);
        connect(review, &ReviewState::marksChanged, this, &ExportBar::refresh);
    }
    refresh();
}

void ExportBar::refresh()
{
    qint64 files = 0;
    for (std::size_t index = 0; m_review && index < m_review->changes().size(); ++index)
        if (const Change& change = m_review->changes()[index]; m_review->choice(change) != Qt::Unchecked)
            files += change.files;
    m_export->setEnabled(files > 0 && !m_busy);
    if (files == 0) {
        m_export->setText(tr("Export"));
        return;
    }
    const QString project =
        fontMetrics().elidedText(m_review->projectName(), Qt::ElideMiddle, theme::space(36));
    m_export->setText(
        tr("Export %1 to %2")
            .arg(counted(files, tr("1 file"), tr("%1 files")), QString(project).replace('&', "&&")));
}

/// The list follows the agent, so its versions may be newer than those that the user read.
void ExportBar::withSeenSelection(const std::function<void(const QJsonArray&)>& use)
{
    const QJsonArray files = m_review->selection();
    QStringList unseen;
    for (const QJsonValue file : files)
        if (const Change* change = m_review->find(file["path"].toString());
            m_review->changedSinceSeen(*change))
            unseen << change->path;
    if (unseen.isEmpty())
        return use(files);
    m_outcome->fail(
        unseen.size() == 1
            ? tr("Nothing was exported: %1 has changed since you looked at it.").arg(shown(unseen.first()))
            : tr("Nothing was exported: %1 files have changed since you looked at them.").arg(unseen.size()),
        {{tr("Show"), [this, path = unseen.first()] { emit openRequested(path); }},
         {tr("Go on anyway"), [use, files] { use(files); }}});
}

void ExportBar::exportToProject()
{
    if (m_export->isEnabled())
        withSeenSelection([this](const QJsonArray& files) { send(files); });
}

void ExportBar::send(const QJsonArray& files)
{
    m_busy = true;
    refresh();
    m_outcome->inform(tr("Exporting…"));
    m_review->call("review.export", {{"files", files}}, this,
                   [this, files, review = QPointer(m_review)](const Api::Reply& reply) {
                       m_busy = false;
                       refresh();
                       if (!review)
                           return;
                       if (!reply) {
                           m_outcome->fail(sentence(reply.error()));
                           review->reload();
                           return;
                       }
                       const auto count = (*reply)["exported"].toArray().size();
                       m_outcome->succeed(
                           tr("Exported %1 to %2.")
                               .arg(counted(count, tr("1 file"), tr("%1 files")), review->projectName()));
                       review->exported(files);
                   });
}

void ExportBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(0, 0, width(), 1, theme::color(theme::Color::Border));
}

} // namespace paddock::ui
