#pragma once

#include <QWidget>

namespace paddock::ui {

class Api;
class PolicyEditor;

/// The window's theme, and the policy for all the user's projects.
class SettingsPage : public QWidget {
    Q_OBJECT
public:
    explicit SettingsPage(Api& api, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    Api& m_api;
    PolicyEditor* m_editor = nullptr; ///< Made when it is first shown.
};

} // namespace paddock::ui
