#include "ui/viewers/read_only_text.h"

namespace paddock::ui {

void* ReadOnlyText::interface_cast(QAccessible::InterfaceType type)
{
    return type == QAccessible::TextInterface ? static_cast<QAccessibleTextInterface*>(this)
                                              : QAccessibleWidget::interface_cast(type);
}

QAccessible::State ReadOnlyText::state() const
{
    auto flags = QAccessibleWidget::state();
    flags.multiLine = true;
    return flags;
}

QString ReadOnlyText::text(QAccessible::Text kind) const
{
    return kind == QAccessible::Value ? content() : QAccessibleWidget::text(kind);
}

QString ReadOnlyText::text(int start, int end) const
{
    return content().mid(start, end < 0 ? -1 : std::max(end - start, 0));
}

int ReadOnlyText::characterCount() const
{
    return static_cast<int>(content().size());
}

QString ReadOnlyText::attributes(int /*offset*/, int* start, int* end) const
{
    *start = 0;
    *end = characterCount();
    return {};
}

} // namespace paddock::ui
