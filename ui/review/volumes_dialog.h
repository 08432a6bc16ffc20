#pragma once

#include "core/api/types/storage.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class CellRows;
class Api;
class Paragraph;
class Table;

/// Lists the volumes, and deletes the chosen one.
class VolumesDialog : public Dialog {
    Q_OBJECT
public:
    VolumesDialog(Api& api, QWidget* parent);

private:
    void present(const std::vector<api::Volume>& volumes);
    /// Null if no row is.
    const api::Volume* chosen() const;
    void describeLoss();
    void submit();

    Api& m_api;
    std::vector<api::Volume> m_volumes;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_loss;
};

} // namespace paddock::ui
