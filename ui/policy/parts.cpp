#include "ui/policy/parts.h"

#include "ui/kit/dialog.h"

#include <QComboBox>
#include <QCoreApplication>
#include <QPushButton>

namespace paddock::ui {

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
