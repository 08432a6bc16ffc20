#include "ui/hosts/parts.h"

#include "ui/common/dialog.h"

#include <QComboBox>
#include <QCoreApplication>
#include <QPushButton>

namespace paddock::ui {

CellRows::CellRows(const QList<Column>& columns, QObject* parent)
    : QStandardItemModel(0, static_cast<int>(columns.size()), parent)
{
    for (int column = 0; column < columns.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::TextAlignmentRole}, Column::widthRole})
            QStandardItemModel::setHeaderData(column, Qt::Horizontal, columns[column].data(role), role);
}

void CellRows::setRows(const QList<QList<Cell>>& rows)
{
    setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < rows.size(); ++row)
        for (int column = 0; column < rows[row].size(); ++column)
            for (const int role : {int{Qt::DisplayRole}, int{Qt::ToolTipRole}, Cell::role})
                setData(index(row, column), rows[row][column].data(role), role);
}

QComboBox* makeScopeBox()
{
    auto* box = new QComboBox;
    box->setAccessibleName(QCoreApplication::translate("Hosts", "For how long"));
    box->addItem(QCoreApplication::translate("Hosts", "For this run"), "run");
    box->addItem(QCoreApplication::translate("Hosts", "For 1 hour"), "1h");
    box->addItem(QCoreApplication::translate("Hosts", "For this project"), "project");
    return box;
}

void renameCancel(Dialog& dialog, const QString& text)
{
    for (auto* button : dialog.findChildren<QPushButton*>())
        if (button != &dialog.actionButton())
            button->setText(text);
}

} // namespace paddock::ui
