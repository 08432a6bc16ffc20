#include "ui/sandbox/remove_dialog.h"

#include "ui/common/api.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

RemoveDialog::RemoveDialog(Api& api, const QJsonObject& sandbox, QWidget* parent)
    : Dialog(tr("Remove %1?").arg(shown(sandbox["name"])), tr("Remove"), parent), m_api(api),
      m_name(sandbox["name"]), m_loss(new Paragraph(tr("Looking for work that was not exported…"))),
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
    actionButton().setEnabled(false);
    makeCancelTheDefault();

    connect(this, &Dialog::submitted, this, &RemoveDialog::remove);
    api.call("review.changes", {{"sandbox", m_name}}, this, [this](const Api::Reply& reply) {
        actionButton().setEnabled(true);
        if (reply)
            return describe(reply->toObject());
        m_loss->setText(tr("Its changes cannot be listed, and any that it has will be lost."));
        m_force = true;
        showError(reply.error());
    });
}

void RemoveDialog::describe(const QJsonObject& review)
{
    constexpr qsizetype mostListed = 8;
    constexpr qsizetype longestPath = 120;
    const auto changes = review["changes"].toArray();
    QStringList paths;
    for (qsizetype at = 0; at < std::min(changes.size(), mostListed); ++at) {
        const auto path = shown(changes[at]["path"]);
        paths << (path.size() > longestPath ? u'…' + path.right(longestPath) : path);
    }
    if (changes.size() > mostListed)
        paths << tr("and %1 more").arg(changes.size() - mostListed);

    m_force = !changes.isEmpty();
    m_loss->setText(m_force ? counted(changes.size(), tr("1 change was not exported, and will be lost:"),
                                      tr("%1 changes were not exported, and will be lost:"))
                            : tr("It has no changes left to export."));
    m_files->setText(paths.join('\n'));
    m_files->setVisible(m_force);
}

void RemoveDialog::remove()
{
    // Without force the daemon first looks for work, and that much can be cancelled.
    QObject* waiting = this;
    if (m_force)
        showFinishing(tr("Removing…"));
    else
        waiting = showCancellable(m_api, tr("Removing…"));
    m_api.call(
        "sandbox.remove", {{"sandbox", m_name}, {"force", m_force}}, waiting,
        [this](const Api::Reply& reply) {
            if (reply)
                return accept();
            if (reply.error().code() != Error::Code::Conflict)
                return showError(reply.error());
            showError({Error::Code::Conflict, tr("Nothing was removed").toStdString()});
            m_force = true;
            m_loss->setText(tr(
                "It has commits, snapshots or newer files that were not exported, and they will be lost."));
            actionButton().setText(tr("Remove anyway"));
            makeCancelTheDefault();
        });
}

} // namespace paddock::ui
