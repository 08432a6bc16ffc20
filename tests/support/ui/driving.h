#pragma once

#include <QAbstractButton>
#include <QModelIndex>
#include <functional>
#include <ostream>

class QAbstractItemView;

/// GoogleTest prints strings with this.
inline void PrintTo(const QString& text, std::ostream* out)
{
    *out << '"' << text.toStdString() << '"';
}

/// Using widgets as a user would: by what they say, with the mouse and the keyboard.
namespace paddock::test {

/// Runs the event loop until the condition holds. The limit only ends a test that would hang.
[[nodiscard]] bool until(const std::function<bool()>& condition, int timeoutMs = 30000);

/// Shows a window and waits until it has the keyboard.
void present(QWidget& window);

/// A visible widget beneath `root` of the class `type` whose accessible name starts with `name`, or null.
QWidget* findNamed(const QWidget& root, const QMetaObject& type, const QString& name);
/// Waits until there is such a widget and it is enabled. Throws if none comes.
QWidget& waitForNamed(const QWidget& root, const QMetaObject& type, const QString& name);

template <typename T>
T* find(const QWidget& root, const QString& name = {})
{
    return static_cast<T*>(findNamed(root, T::staticMetaObject, name));
}

template <typename T>
T& named(const QWidget& root, const QString& name = {})
{
    return static_cast<T&>(waitForNamed(root, T::staticMetaObject, name));
}

/// Waits until the button is there and takes clicks, and clicks it.
void click(const QWidget& root, const QString& buttonName);
/// While it lives, a button that starts to ignore clicks goes on doing so, however slow the machine.
struct EndlessDoubleClick {
    EndlessDoubleClick();
    ~EndlessDoubleClick();
    Q_DISABLE_COPY_MOVE(EndlessDoubleClick)

    int usualMs;
};
void clickRow(QAbstractItemView& view, const QModelIndex& index);

/// What the visible labels beneath `root` say, one a line, as a screen reader would hear it.
QString wordsIn(const QWidget& root);
/// Waits until they say `words`.
[[nodiscard]] bool says(const QWidget& root, const QString& words);
/// Every row of a model at any depth, one a line: its cells joined by " | ", indented by its depth.
QString rowsOf(const QAbstractItemModel& model, const QModelIndex& parent = {});

/// Saves NAME.png in the folder PADDOCK_SCREENSHOTS, if that is set.
void screenshot(QWidget& widget, const QString& name);

} // namespace paddock::test
