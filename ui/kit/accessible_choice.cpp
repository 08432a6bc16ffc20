#include "ui/kit/accessible_choice.h"

#include <QAbstractItemView>
#include <QAccessibleWidget>
#include <QComboBox>
#include <QLineEdit>

namespace paddock::ui {
namespace {

class AccessibleChoice : public QAccessibleWidget {
public:
    explicit AccessibleChoice(QComboBox* choice) : QAccessibleWidget(choice, QAccessible::ComboBox) {}

    QString text(QAccessible::Text kind) const override
    {
        if (kind == QAccessible::Value)
            return box().currentText();
        auto own = QAccessibleWidget::text(kind);
        // The choice stays in the name, because AT-SPI has no other place for it.
        if (kind != QAccessible::Name || box().currentText().isEmpty())
            return own;
        return own.isEmpty() ? box().currentText() : own + ": " + box().currentText();
    }
    QAccessible::State state() const override
    {
        auto flags = QAccessibleWidget::state();
        flags.expandable = true;
        flags.expanded = box().view()->isVisible();
        flags.editable = box().isEditable();
        return flags;
    }

    int childCount() const override { return static_cast<int>(parts().size()); }
    QAccessibleInterface* child(int index) const override
    {
        return QAccessible::queryAccessibleInterface(parts().value(index));
    }
    int indexOfChild(const QAccessibleInterface* part) const override
    {
        return static_cast<int>(parts().indexOf(part->object()));
    }

    QStringList actionNames() const override { return {showMenuAction(), pressAction(), setFocusAction()}; }
    void doAction(const QString& name) override
    {
        if (name == setFocusAction())
            box().setFocus();
        else if (box().view()->isVisible())
            box().hidePopup();
        else if (box().isEnabled())
            box().showPopup();
    }

private:
    QComboBox& box() const { return *static_cast<QComboBox*>(object()); }
    QObjectList parts() const
    {
        return box().isEditable() ? QObjectList{box().view(), box().lineEdit()} : QObjectList{box().view()};
    }
};

} // namespace

void nameComboBoxes()
{
    QAccessible::installFactory([](const QString& type, QObject* object) -> QAccessibleInterface* {
        auto* choice = type == "QComboBox" ? qobject_cast<QComboBox*>(object) : nullptr;
        return choice ? new AccessibleChoice(choice) : nullptr;
    });
}

} // namespace paddock::ui
