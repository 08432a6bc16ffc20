#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

class QPlainTextEdit;

namespace paddock::ui {

class Launcher;

/// Shows a prompt that quotes other people, whole and open to edits, before the agent gets it.
class ForwardDialog : public Dialog {
    Q_OBJECT
public:
    ForwardDialog(Launcher& launcher, const api::Sandbox& sandbox, const std::string& prompt,
                  QWidget* parent);

private:
    void send();

    Launcher& m_launcher;
    api::Sandbox m_sandbox;
    QPlainTextEdit* m_prompt;
};

} // namespace paddock::ui
