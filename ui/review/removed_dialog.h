#pragma once

#include "ui/kit/dialog.h"

#include <QJsonArray>

namespace paddock::ui {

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
    void present(const QJsonObject& removed);
    QJsonObject chosen() const;
    void offerActions();
    /// Tries the name with a number after it if another sandbox has taken it.
    void recover(const QJsonObject& sandbox, int attempt);
    void askToPurge();

    Api& m_api;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_terms;
    QPushButton* m_purge;
    QJsonArray m_sandboxes;
};

} // namespace paddock::ui
