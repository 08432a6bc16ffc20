#pragma once

#include <QComboBox>
#include <QJsonObject>

namespace paddock::ui {

class Launcher;

/// One line about an entry of `blueprint.list`.
QString aboutBlueprint(const QJsonObject& blueprint);

/// Offers the blueprints that a project can use, after "None".
class BlueprintChoice : public QComboBox {
    Q_OBJECT
public:
    explicit BlueprintChoice(Launcher& launcher);

    /// Keeps the choice, if that project has a blueprint of the same name.
    void setProject(const QString& folder);
    /// Its entry of `blueprint.list`; empty for none.
    QJsonObject chosen() const { return currentData().toJsonObject(); }

private:
    Launcher& m_launcher;
    QString m_project;
};

} // namespace paddock::ui
