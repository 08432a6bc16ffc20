#pragma once

#include <QWidget>
#include <string>
#include <vector>

class QCheckBox;
class QVBoxLayout;

namespace paddock::ui {

class Launcher;

/// The further repositories of a new sandbox: a tick box for each that the project points to or that the user
/// adds. None is ticked but by the user.
class SiblingFields : public QWidget {
    Q_OBJECT
public:
    explicit SiblingFields(Launcher& launcher);

    void setProject(const QString& project);
    /// Absolute paths.
    std::vector<std::string> chosen() const;

private:
    QCheckBox* boxFor(const std::string& folder, const QString& title);

    Launcher& m_launcher;
    QString m_project;
    QVBoxLayout* m_rows;
    std::vector<std::pair<std::string, QCheckBox*>> m_boxes;
};

} // namespace paddock::ui
