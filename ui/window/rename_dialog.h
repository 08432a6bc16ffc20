#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;

/// Changes a sandbox's title, its name, or both.
class RenameDialog : public Dialog {
    Q_OBJECT
public:
    RenameDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent);
};

} // namespace paddock::ui
