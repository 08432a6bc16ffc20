#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

namespace paddock::ui {

class Api;
class Paragraph;

/// Names the work that a sandbox still has, and removes it. It forces the removal only once it has shown
/// that work.
class RemoveDialog : public Dialog {
    Q_OBJECT
public:
    RemoveDialog(Api& api, const QJsonObject& sandbox, QWidget* parent);

private:
    /// Calls `unchanged`, if there is one and the dialog already says what would be lost.
    void look(const std::function<void()>& unchanged = {});
    void showLosses();
    bool hasWork() const { return m_left.value("work").toBool(true); }
    void remove();

    Api& m_api;
    QJsonValue m_name;
    Paragraph* m_loss;
    Paragraph* m_terms;
    /// The last answer of sandbox.leftovers; empty if that failed.
    QJsonObject m_left;
    bool m_hasOffered = false;
};

} // namespace paddock::ui
