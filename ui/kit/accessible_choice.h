#pragma once

namespace paddock::ui {

/// Makes every combo box announce what it is for as well as what it holds: "Blueprint: None". On Linux,
/// Qt gives only the second.
void nameComboBoxes();

} // namespace paddock::ui
