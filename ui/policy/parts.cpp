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
    box->addItem(QCoreApplication::translate("Hosts", "For this run"), QVariant::fromValue(api::Scope::Run));
    box->addItem(QCoreApplication::translate("Hosts", "For 1 hour"), QVariant::fromValue(api::Scope::Hour));
    box->addItem(QCoreApplication::translate("Hosts", "For this project"),
                 QVariant::fromValue(api::Scope::Project));
    return box;
}

api::Scope scopeIn(const QComboBox& box)
{
    return box.currentData().value<api::Scope>();
}

void renameCancel(Dialog& dialog, const QString& text)
{
    for (auto* button : dialog.findChildren<QPushButton*>())
        if (button != &dialog.actionButton())
            button->setText(text);
}

} // namespace paddock::ui
