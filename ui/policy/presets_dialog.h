#pragma once

#include "core/api/types/network.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class CellRows;
class Paragraph;
class Table;

/// The presets, with the hosts that the user's tool settings give them.
class PresetsDialog : public Dialog {
    Q_OBJECT
public:
    PresetsDialog(Api& api, const std::string& project, QWidget* parent);

private:
    void present(const api::NetworkPresets::Reply& presets);
    /// Empty if none is chosen.
    api::NetworkPresets::Preset current() const;
    void describeCurrent();

    api::NetworkPresets::Reply m_presets;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_details;
};

} // namespace paddock::ui
