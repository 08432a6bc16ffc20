#include "ui/launch/blueprint_choice.h"

#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

namespace paddock::ui {

QString aboutBlueprint(const api::Blueprint& blueprint)
{
    if (const auto description = shown(blueprint.description); !description.isEmpty())
        return description;
    QStringList parts;
    for (const auto& [value, words] : {std::pair{&blueprint.extends, BlueprintChoice::tr("Extends %1.")},
                                       {&blueprint.image, BlueprintChoice::tr("Runs in %1.")},
                                       {&blueprint.dockerfile, BlueprintChoice::tr("Set up by %1.")},
                                       {&blueprint.installAgent, BlueprintChoice::tr("Installs %1.")}})
        if (!value->empty())
            parts << words.arg(shown(*value));
    if (const auto steps = std::ssize(blueprint.setup); steps > 0)
        parts << counted(steps, BlueprintChoice::tr("1 set-up step."),
                         BlueprintChoice::tr("%1 set-up steps."));
    return parts.join(' ');
}

BlueprintChoice::BlueprintChoice(Launcher& launcher) : m_launcher(launcher), m_offered(1)
{
    addItem(tr("None"));
}

void BlueprintChoice::setProject(const QString& folder)
{
    if (!folder.startsWith('/') || std::exchange(m_project, folder) == folder)
        return;
    // A fault in the settings is told when the sandbox is started.
    m_launcher.call(bytesOf(folder), api::BlueprintList{}, this,
                    [this, folder](const Result<api::BlueprintList::Reply>& reply) {
                        if (folder != m_project)
                            return;
                        const std::string before = chosen().name;
                        while (count() > 1)
                            removeItem(count() - 1);
                        m_offered.resize(1);
                        for (const api::Blueprint& blueprint : reply.value_or(api::BlueprintList::Reply())) {
                            m_offered.push_back(blueprint);
                            addItem(shown(blueprint.name));
                            setItemData(count() - 1, plainToolTip(aboutBlueprint(blueprint)),
                                        Qt::ToolTipRole);
                            if (blueprint.name == before)
                                setCurrentIndex(count() - 1);
                        }
                    });
}

} // namespace paddock::ui
