#pragma once

#include "ui/kit/dialog.h"

#include <QJsonArray>

namespace paddock::ui {

class Api;
class CellRows;
class Paragraph;
class Table;

/// The presets, with the hosts that the user's tool settings give them.
class PresetsDialog : public Dialog {
    Q_OBJECT
public:
    PresetsDialog(Api& api, const QString& project, QWidget* parent);

private:
    void present(const QJsonArray& presets);
    QJsonValue current() const;
    void describeCurrent();

    QJsonArray m_presets;
    CellRows* m_rows;
    Table* m_table;
    Paragraph* m_details;
};

} // namespace paddock::ui
