#include "tests/support/ui/driving.h"

#include "ui/kit/click_guard.h"

#include <QAbstractItemView>
#include <QAccessible>
#include <QApplication>
#include <QDeadlineTimer>
#include <QLabel>
#include <QTest>

namespace paddock::test {
namespace {

QString accessibleNameOf(QWidget* widget)
{
    const auto* accessible = QAccessible::queryAccessibleInterface(widget);
    return accessible ? accessible->text(QAccessible::Name) : QString();
}

} // namespace

bool until(const std::function<bool()>& condition, int timeoutMs)
{
    for (const QDeadlineTimer deadline(timeoutMs); !condition(); QTest::qWait(10))
        if (deadline.hasExpired())
            return false;
    return true;
}

void present(QWidget& window)
{
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowExposed(&window, 30000) || !QTest::qWaitForWindowActive(&window, 30000))
        throw std::runtime_error("the window did not appear");
}

QWidget* findNamed(const QWidget& root, const QMetaObject& type, const QString& name)
{
    for (auto* widget : root.findChildren<QWidget*>())
        if (type.cast(widget) && widget->isVisible() && accessibleNameOf(widget).startsWith(name))
            return widget;
    return nullptr;
}

QWidget& waitForNamed(const QWidget& root, const QMetaObject& type, const QString& name)
{
    QWidget* found = nullptr;
    const bool usable = until([&] {
        found = findNamed(root, type, name);
        return found && found->isEnabled();
    });
    if (!usable)
        throw std::runtime_error(std::string("no usable ") + type.className() + " named \"" +
                                 name.toStdString() + "\" in:\n" + wordsIn(root).toStdString());
    return *found;
}

void click(const QWidget& root, const QString& buttonName)
{
    // What has just enabled a button may be about to move it.
    const auto standsStill = [&] {
        named<QAbstractButton>(root, buttonName);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        return ui::takesClicks(named<QAbstractButton>(root, buttonName));
    };
    if (!until(standsStill))
        throw std::runtime_error("the button never stands still: " + buttonName.toStdString());
    auto& button = named<QAbstractButton>(root, buttonName);
    // Near the left, where a check box that has been stretched still takes a click.
    QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
}

EndlessDoubleClick::EndlessDoubleClick() : usualMs(QApplication::doubleClickInterval())
{
    QApplication::setDoubleClickInterval(3'600'000);
}

EndlessDoubleClick::~EndlessDoubleClick()
{
    QApplication::setDoubleClickInterval(usualMs);
}

void clickRow(QAbstractItemView& view, const QModelIndex& index)
{
    view.scrollTo(index);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
}

QString wordsIn(const QWidget& root)
{
    QString words;
    for (auto* label : root.findChildren<QLabel*>())
        if (label->isVisible())
            words += accessibleNameOf(label) + '\n';
    return words;
}

bool says(const QWidget& root, const QString& words)
{
    return until([&] { return wordsIn(root).contains(words); });
}

QString rowsOf(const QAbstractItemModel& model, const QModelIndex& parent)
{
    QString indent;
    for (auto above = parent; above.isValid(); above = above.parent())
        indent += "  ";
    QString rows;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        QStringList cells;
        const auto first = model.index(row, 0, parent);
        for (auto cell = first; cell.isValid(); cell = cell.siblingAtColumn(cell.column() + 1))
            cells << cell.data().toString();
        rows += indent + cells.join(" | ") + '\n' + rowsOf(model, first);
    }
    return rows;
}

void screenshot(QWidget& widget, const QString& name)
{
    const auto folder = qEnvironmentVariable("PADDOCK_SCREENSHOTS");
    if (folder.isEmpty())
        return;
    QTest::qWait(300);
    if (!widget.grab().save(folder + '/' + name + ".png"))
        throw std::runtime_error("cannot write into " + folder.toStdString());
}

} // namespace paddock::test
