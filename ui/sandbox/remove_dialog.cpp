#include "ui/sandbox/remove_dialog.h"

#include "ui/common/api.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {
namespace {

constexpr qsizetype mostLossesListed = 8;

} // namespace

RemoveDialog::RemoveDialog(Api& api, const QJsonObject& sandbox, QWidget* parent)
    : Dialog(tr("Remove %1?").arg(shown(sandbox["name"])), tr("Remove"), parent), m_api(api),
      m_name(sandbox["name"]), m_loss(new Paragraph(tr("Work that was not exported would be lost."))),
      m_files(new Paragraph({}, theme::Font::Mono))
{
    body().addWidget(m_loss);
    body().addWidget(m_files);
    body().addWidget(new Paragraph(
        tr("Its snapshots, its terminal and its record of activity go too. Your project stays as it "
           "is. This cannot be undone."),
        theme::Font::Body, theme::Color::Muted));
    m_files->hide();
    theme::makeDestructive(&actionButton());
    connect(this, &Dialog::submitted, this, &RemoveDialog::remove);
    look();
}

void RemoveDialog::look()
{
    showBusy(tr("Looking for work…"));
    makeCancelTheDefault();
    m_api.call("sandbox.leftovers", {{"sandbox", m_name}}, this, [this](const Api::Reply& reply) {
        if (!reply || (*reply)["changes"].toInteger() > 0)
            return listChanges();
        QStringList tags;
        for (const QJsonValue tag : (*reply)["snapshots"].toArray())
            tags << shown(tag);
        if (!tags.isEmpty())
            offer(counted(tags.size(), tr("1 snapshot has work that was not exported, and will be lost:"),
                          tr("%1 snapshots have work that was not exported, and will be lost:")),
                  tags, true);
        else if ((*reply)["work"].toBool())
            offer(tr("It has commits, or files that the review cannot show. They were not exported, and will "
                     "be lost."),
                  {}, true);
        else
            offer(tr("It has no changes left to export."), {}, false);
    });
}

void RemoveDialog::listChanges()
{
    m_api.call("review.changes", {{"sandbox", m_name}}, this, [this](const Api::Reply& reply) {
        if (!reply) {
            offer(tr("Its changes cannot be listed, and any that it has will be lost."), {}, true);
            showError(reply.error());
            return makeCancelTheDefault();
        }
        constexpr qsizetype longestPath = 120;
        QStringList paths;
        for (const QJsonValue change : (*reply)["changes"].toArray()) {
            const auto path = paths.size() < mostLossesListed ? shown(change["path"]) : QString();
            paths << (path.size() > longestPath ? u'…' + path.right(longestPath) : path);
        }
        offer(counted(paths.size(), tr("1 change was not exported, and will be lost:"),
                      tr("%1 changes were not exported, and will be lost:")),
              paths, !paths.isEmpty());
    });
}

void RemoveDialog::offer(const QString& loss, QStringList names, bool force)
{
    if (const auto more = names.size() - mostLossesListed; more > 0) {
        names.resize(mostLossesListed);
        names << tr("and %1 more").arg(QLocale().toString(more));
    }
    m_force = force;
    m_loss->setText(loss);
    m_files->setText(names.join('\n'));
    m_files->setVisible(!names.isEmpty());
    showIdle();
    makeCancelTheDefault();
}

void RemoveDialog::remove()
{
    // Without force the daemon first looks for work, and that much can be cancelled.
    QObject* waiting = this;
    if (m_force)
        showFinishing(tr("Removing…"));
    else
        waiting = showCancellable(m_api, tr("Removing…"));
    m_api.call("sandbox.remove", {{"sandbox", m_name}, {"force", m_force}}, waiting,
               [this](const Api::Reply& reply) {
                   if (reply)
                       return accept();
                   if (reply.error().code() != Error::Code::Conflict)
                       return showError(reply.error());
                   // Work has appeared since the dialog looked.
                   showIdle();
                   actionButton().setText(tr("Remove anyway"));
                   look();
               });
}

} // namespace paddock::ui
