#pragma once

#include "core/api/types/storage.h"
#include "ui/client/api.h"
#include "ui/kit/dialog.h"

class QCheckBox;
class QSpinBox;

namespace paddock::ui {

class CellRows;
/// Shows what Paddock keeps on disk, frees what nothing needs, and sets how long records are kept.
class StorageDialog : public Dialog {
    Q_OBJECT
public:
    StorageDialog(Api& api, QWidget* parent);

private:
    void present(const api::StorageUsage::Reply& usage);
    void nameAction();
    void submit();

    Api& m_api;
    CellRows* m_rows;
    Label* m_total;
    QSpinBox* m_days;
    QCheckBox* m_all;
    std::optional<api::StorageUsage::Reply> m_usage;
};

} // namespace paddock::ui
