#pragma once

#include "ui/kit/dialog.h"

#include <QJsonArray>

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
    void present(const QJsonArray& volumes);
    void describeLoss();
    void submit();

    Api& m_api;
    QJsonArray m_volumes;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_loss;
};

} // namespace paddock::ui
