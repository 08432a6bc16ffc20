#pragma once

#include "core/api/types/policy.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class Paragraph;
class ScrollColumn;

/// Shows what a project's paddock.toml grants and what changed in it, and trusts exactly what it showed.
/// It is accepted once the file is trusted.
class TrustDialog : public Dialog {
    Q_OBJECT
public:
    /// `context` names the project.
    TrustDialog(Api& api, api::Context context, QWidget* parent);

private:
    void inspect();
    void describe(const api::PolicyInspect::Reply& policy);
    void addSection(const QString& title, const std::vector<api::Sentence>& grants, bool removed);
    void trust();

    Api& m_api;
    api::Context m_context;
    std::string m_digest;
    Paragraph* m_intro;
    ScrollColumn* m_grants;
};

} // namespace paddock::ui
