#pragma once

#include "core/api/types/sandbox.h"

#include <QPushButton>

namespace paddock::ui {

class Api;

/// The menu that leads to a sandbox's live host rules, its proposed rules and the presets.
class HostsButton : public QPushButton {
    Q_OBJECT
public:
    explicit HostsButton(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox) { m_sandbox = sandbox; }

signals:
    /// One of its dialogs has closed, and may have changed the rules.
    void finished();

private:
    api::Sandbox m_sandbox;
};

} // namespace paddock::ui
