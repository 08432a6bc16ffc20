#include "tests/ui/window/window_test.h"

#include <QAbstractItemModelTester>
#include <QAbstractProxyModel>
#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QPointer>
#include <QTimer>

namespace paddock::test {
namespace {

bool isQtsOwn(const QWidget& widget)
{
    for (const auto* above = widget.parentWidget(); above; above = above->parentWidget())
        for (const char* type : {"QFileDialog", "QComboBox", "QAbstractSpinBox", "QLineEdit", "QTabBar"})
            if (above->inherits(type))
                return true;
    return widget.inherits("QHeaderView") || widget.windowType() == Qt::Popup;
}

void checkOnce(QAbstractItemModel* model)
{
    if (!model || !model->parent() || model->property("checked").toBool())
        return;
    model->setProperty("checked", true);
    checkModel(*model);
    // A QListWidget's model resets itself once its widget is half destroyed, when it cannot be asked any
    // more.
    if (model->inherits("QListModel"))
        QObject::connect(model->parent(), &QObject::destroyed, model,
                         [model] { delete model->findChild<QAbstractItemModelTester*>(); });
    if (auto* proxy = qobject_cast<QAbstractProxyModel*>(model))
        checkOnce(proxy->sourceModel());
}

} // namespace

Inspector::Inspector()
{
    qApp->installEventFilter(this);
}

bool Inspector::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::Polish && event->type() != QEvent::Show)
        return false;
    if (auto* widget = qobject_cast<QWidget*>(watched); widget && !isQtsOwn(*widget)) {
        // Polish comes to hidden views too, and before they have rows.
        if (auto* view = qobject_cast<QAbstractItemView*>(widget); view && checksModels)
            checkOnce(view->model());
        if (event->type() == QEvent::Show)
            QTimer::singleShot(0, this, [kept = QPointer(widget)] {
                if (kept && kept->isVisible())
                    inspect(*kept);
            });
    }
    return false;
}

void Inspector::inspect(QWidget& widget)
{
    const bool control = widget.inherits("QAbstractButton") || (widget.focusPolicy() & Qt::TabFocus) != 0;
    if (!control || widget.focusProxy() || widget.inherits("QScrollArea"))
        return;
    const auto* choice = qobject_cast<QComboBox*>(&widget);
    const auto name = QAccessible::queryAccessibleInterface(&widget)->text(QAccessible::Name);
    if (!name.isEmpty() && !(choice && name == choice->currentText()))
        return;
    std::string path;
    for (const QObject* above = &widget; above; above = above->parent())
        path += std::string(" < ") + above->metaObject()->className();
    ADD_FAILURE() << "no accessible name: " << name.toStdString() << path;
}

} // namespace paddock::test
