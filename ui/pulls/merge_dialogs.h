#pragma once

#include "core/api/types/pulls.h"
#include "ui/kit/dialog.h"

/// The end of a pull request.
namespace paddock::ui {

class Launcher;

/// Merges exactly the commit that `pull` ends in.
class MergeDialog : public Dialog {
    Q_OBJECT
public:
    MergeDialog(Launcher& launcher, const api::Sandbox& sandbox, const api::PullRequest& pull,
                QWidget* parent);
};

class CleanUpDialog : public Dialog {
    Q_OBJECT
public:
    CleanUpDialog(Launcher& launcher, const api::Sandbox& sandbox, QWidget* parent);
};

} // namespace paddock::ui
