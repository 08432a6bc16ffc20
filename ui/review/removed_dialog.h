#pragma once

#include "core/api/types/removal.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class CellRows;
class Paragraph;
class Table;

/// Lists the removed sandboxes that are set aside, and brings one back or deletes it for good.
class RemovedDialog : public Dialog {
    Q_OBJECT
public:
    RemovedDialog(Api& api, QWidget* parent);

signals:
    void recovered(const QString& name);

private:
    void load();
    void present(const api::SandboxRemoved::Reply& removed);
    /// Null if no row is.
    const api::RemovedSandbox* chosen() const;
    void offerActions();
    /// Tries the name with a number after it if another sandbox has taken it.
    void recover(const api::RemovedSandbox& sandbox, int attempt);
    void askToPurge();

    Api& m_api;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_terms;
    QPushButton* m_purge;
    std::vector<api::RemovedSandbox> m_sandboxes;
};

} // namespace paddock::ui
