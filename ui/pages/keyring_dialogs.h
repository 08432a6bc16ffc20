#pragma once

#include "ui/kit/dialog.h"

namespace paddock::ui {

class Launcher;

/// These are accepted once the keyring has changed.
Dialog* makeAddSecretDialog(Launcher& launcher, QWidget* parent);
Dialog* makeRemoveSecretDialog(Launcher& launcher, const std::string& name, QWidget* parent);

} // namespace paddock::ui
