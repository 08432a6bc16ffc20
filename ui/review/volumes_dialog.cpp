#include "ui/review/volumes_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/cell_rows.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

VolumesDialog::VolumesDialog(Api& api, QWidget* parent)
    : Dialog(tr("Volumes"), tr("Delete volume"), parent), m_api(api),
      m_rows(new CellRows({{tr("Name")}, {tr("Project")}, {tr("Size"), 8, Qt::AlignRight}}, this)),
      m_table(new Table(m_rows, tr("Volumes"))),
      m_loss(new Paragraph({}, theme::Font::Body, theme::Color::Muted))
{
    m_table->setEmptyText(tr("Measuring…"));
    m_table->setFixedHeight(11 * fontMetrics().height());
    body().addWidget(m_table);
    body().addWidget(m_loss);
    theme::makeDestructive(&actionButton());
    makeCancelTheDefault();
    describeLoss();

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &VolumesDialog::describeLoss);
    connect(this, &Dialog::submitted, this, &VolumesDialog::submit);
    m_api.call(api::VolumeList{}, this, [this](const Result<api::VolumeList::Reply>& reply) {
        m_table->setEmptyText(reply ? tr("There are no volumes.") : QString());
        if (reply)
            present(*reply);
        else
            showError(reply.error());
    });
}

void VolumesDialog::present(const std::vector<api::Volume>& volumes)
{
    m_volumes = volumes;
    for (const auto& volume : volumes) {
        const auto project = volume.project.empty() ? tr("Any") : shownPath(volume.project);
        m_rows->add({{shown(volume.name)},
                     {project, theme::Font::Mono, theme::Color::Muted},
                     {shownSize(static_cast<qint64>(volume.bytes))}});
    }
}

const api::Volume* VolumesDialog::chosen() const
{
    const int row = m_table->currentIndex().row();
    return row >= 0 && row < std::ssize(m_volumes) ? &m_volumes[row] : nullptr;
}

void VolumesDialog::describeLoss()
{
    const auto* volume = chosen();
    actionButton().setEnabled(volume != nullptr);
    if (!volume)
        return m_loss->setText(tr("A volume is a folder that the sandboxes which name it share."));
    QStringList users;
    for (const auto& name : volume->sandboxes)
        users << shown(name);
    auto words = tr("Deleting %1 loses all its files, and cannot be undone.").arg(shown(volume->name));
    if (!users.isEmpty())
        words += ' ' + tr("It is used by %1.").arg(users.join(", "));
    m_loss->setText(words);
}

void VolumesDialog::submit()
{
    const auto* volume = chosen();
    if (!volume)
        return;
    showFinishing(tr("Deleting…"));
    m_api.call(
        api::VolumeRemove{
            .name = volume->name, .project = volume->project, .force = !volume->sandboxes.empty()},
        this, [this](const Result<api::Empty>& reply) { reply ? accept() : showError(reply.error()); });
}

} // namespace paddock::ui
