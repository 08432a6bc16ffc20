#pragma once

#include "core/api/types/blueprints.h"

#include <QComboBox>

namespace paddock::ui {

class Launcher;

/// One line about a blueprint.
QString aboutBlueprint(const api::Blueprint& blueprint);

/// Offers the blueprints that a project can use, after "None".
class BlueprintChoice : public QComboBox {
    Q_OBJECT
public:
    explicit BlueprintChoice(Launcher& launcher);

    /// Keeps the choice, if that project has a blueprint of the same name.
    void setProject(const QString& folder);
    /// One with no name for none.
    const api::Blueprint& chosen() const { return m_offered.at(currentIndex()); }

private:
    Launcher& m_launcher;
    QString m_project;
    std::vector<api::Blueprint> m_offered; ///< One for each item.
};

} // namespace paddock::ui
