#pragma once

#include "core/api/types/removal.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class Paragraph;

/// Names the work that a sandbox still has, and removes it. It forces the removal only once it has shown
/// that work.
class RemoveDialog : public Dialog {
    Q_OBJECT
public:
    RemoveDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent);

private:
    /// Calls `unchanged`, if there is one and the dialog already says what would be lost.
    void look(const std::function<void()>& unchanged = {});
    void showLosses();
    bool hasWork() const { return !m_left || m_left->work; }
    void remove();

    Api& m_api;
    std::string m_name;
    Paragraph* m_loss;
    Paragraph* m_terms;
    /// The last answer of sandbox.leftovers; empty if that failed.
    std::optional<api::SandboxLeftovers::Reply> m_left;
    bool m_hasOffered = false;
};

} // namespace paddock::ui
