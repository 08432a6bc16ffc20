#pragma once

#include "core/api/types/attempts.h"

class QWidget;

namespace paddock::ui {

class Dialog;
class Launcher;

/// Shows what an attempt's tests printed and which of them it changed, and offers to run them again.
Dialog* makeTestOutputDialog(Launcher& launcher, const api::Attempt& attempt, QWidget* parent);

} // namespace paddock::ui
