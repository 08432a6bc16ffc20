#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class State;

/// The standing decisions of a sandbox, each with Revoke. It follows them while it is open.
class GrantsDialog : public Dialog {
    Q_OBJECT
public:
    /// `subject` is a sandbox, or has only its `project`.
    GrantsDialog(Api& api, const State& state, api::Sandbox subject, QWidget* parent);

    /// "2 grants, 1 refusal".
    static QString summaryOf(const std::vector<api::Grant>& grants);

private:
    void refresh();

    Api& m_api;
    const State& m_state;
    api::Sandbox m_subject;
    std::optional<std::vector<api::Grant>> m_grants;
    QVBoxLayout* m_rows = nullptr;
};

} // namespace paddock::ui
