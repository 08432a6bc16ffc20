#include "ui/launch/sibling_fields.h"

#include "core/api/types/siblings.h"
#include "core/base/sys/files.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/launch/folder_dialog.h"
#include "ui/launch/launcher.h"

#include <QCheckBox>
#include <QPushButton>
#include <QVBoxLayout>
#include <algorithm>

namespace paddock::ui {

SiblingFields::SiblingFields(Launcher& launcher) : m_launcher(launcher), m_rows(new QVBoxLayout(this))
{
    auto* add = new QPushButton(tr("Add a repository…"));
    add->setAutoDefault(false);
    add->setToolTip(tr("Another folder that the sandbox may change. You review it like the project."));
    m_rows->setContentsMargins({});
    m_rows->setSpacing(theme::space(1));
    m_rows->addWidget(add, 0, Qt::AlignLeft);
    connect(add, &QPushButton::clicked, this, [this] {
        chooseFolder(this, wireOf(sys::parentPath(bytesOf(m_project))), [this](const QString& path) {
            boxFor(bytesOf(path), shownPath(bytesOf(path)))->setChecked(true);
        });
    });
}

void SiblingFields::setProject(const QString& project)
{
    if (std::exchange(m_project, project) == project)
        return;
    for (const auto& [folder, box] : std::exchange(m_boxes, {}))
        delete box;
    if (!project.startsWith('/'))
        return;
    m_launcher.call(bytesOf(project), api::ProjectSiblings{}, this,
                    [this, project](const Result<api::ProjectSiblings::Reply>& offers) {
                        if (!offers || project != m_project)
                            return;
                        for (const auto& offer : *offers)
                            boxFor(offer.folder,
                                   tr("%1, which %2 points to").arg(shown(offer.path), shown(offer.namedBy)));
                    });
}

std::vector<std::string> SiblingFields::chosen() const
{
    std::vector<std::string> folders;
    for (const auto& [folder, box] : m_boxes)
        if (box->isChecked())
            folders.push_back(folder);
    return folders;
}

QCheckBox* SiblingFields::boxFor(const std::string& folder, const QString& title)
{
    const auto known = std::ranges::find_if(m_boxes, [&](const auto& each) { return each.first == folder; });
    if (known != m_boxes.end())
        return known->second;
    auto* box = new QCheckBox(QString(title).replace('&', "&&"));
    box->setAccessibleName(tr("Bring in %1").arg(title));
    box->setToolTip(plainToolTip(shown(folder)));
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_rows->insertWidget(m_rows->count() - 1, box);
    m_boxes.emplace_back(folder, box);
    return box;
}

} // namespace paddock::ui
