#include "ui/launch/blueprint_choice.h"

#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

namespace paddock::ui {

QString aboutBlueprint(const QJsonObject& blueprint)
{
    if (const auto description = shown(blueprint["description"]); !description.isEmpty())
        return description;
    QStringList parts;
    for (const auto& [key, words] : {std::pair{"extends", BlueprintChoice::tr("Extends %1.")},
                                     {"image", BlueprintChoice::tr("Runs in %1.")},
                                     {"dockerfile", BlueprintChoice::tr("Set up by %1.")},
                                     {"install_agent", BlueprintChoice::tr("Installs %1.")}})
        if (blueprint[key].isString())
            parts << words.arg(shown(blueprint[key]));
    if (const auto steps = blueprint["setup"].toArray().size(); steps > 0)
        parts << counted(steps, BlueprintChoice::tr("1 set-up step."),
                         BlueprintChoice::tr("%1 set-up steps."));
    return parts.join(' ');
}

BlueprintChoice::BlueprintChoice(Launcher& launcher) : m_launcher(launcher)
{
    addItem(tr("None"));
}

void BlueprintChoice::setProject(const QString& folder)
{
    if (!folder.startsWith('/') || std::exchange(m_project, folder) == folder)
        return;
    // A fault in the settings is told when the sandbox is started.
    m_launcher.call("blueprint.list", folder, {}, this, [this, folder](const Api::Reply& reply) {
        if (folder != m_project)
            return;
        const QJsonValue before = chosen().value("name");
        while (count() > 1)
            removeItem(count() - 1);
        for (const QJsonValue blueprint : reply.value_or(QJsonValue()).toArray()) {
            addItem(shown(blueprint["name"]), blueprint.toObject());
            setItemData(count() - 1, plainToolTip(aboutBlueprint(blueprint.toObject())), Qt::ToolTipRole);
            if (blueprint["name"] == before)
                setCurrentIndex(count() - 1);
        }
    });
}

} // namespace paddock::ui
