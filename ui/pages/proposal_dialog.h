#pragma once

class QString;
class QWidget;

namespace paddock::ui {

class Launcher;

/// Shows the paddock.toml that suits a project, with the reason for each line, and writes it.
void openProposalDialog(Launcher& launcher, const QString& project, QWidget* parent);

} // namespace paddock::ui
