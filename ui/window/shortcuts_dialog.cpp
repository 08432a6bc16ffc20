#include "ui/window/shortcuts_dialog.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/table.h"
#include "ui/window/command.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QStandardItemModel>

namespace paddock::ui {
namespace {

/// The name of the nearest area that has one as its "area" property.
QString areaOf(const QObject* object)
{
    for (; object; object = object->parent())
        if (const auto name = object->property("area"); name.isValid())
            return name.toString();
    return {};
}

/// Rows of where, what and keys, in that order.
QList<QStringList> shortcutsIn(const QWidget& window)
{
    QList<QStringList> rows{
        {QString(), ShortcutsDialog::tr("Show that tab"), ShortcutsDialog::tr("Ctrl+1 to Ctrl+9")}};
    for (const auto* action : window.findChildren<QAction*>()) {
        QStringList keys;
        for (const auto& sequence : action->shortcuts())
            keys << sequence.toString(QKeySequence::NativeText);
        const QStringList row{areaOf(action), plainTitle(action->text()), keys.join(",  ")};
        if (!keys.isEmpty() && !row[1].isEmpty() && !rows.contains(row))
            rows << row;
    }
    std::ranges::sort(rows, [](const QStringList& one, const QStringList& other) { return one < other; });
    return rows;
}

} // namespace

ShortcutsDialog::ShortcutsDialog(QWidget* window) : QDialog(window)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Keyboard shortcuts"));
    auto* rows = new QStandardItemModel(0, 3, this);
    const QList<Column> columns{{tr("Action")}, {tr("Keys"), 22}, {tr("Where"), 12}};
    for (int at = 0; at < columns.size(); ++at)
        for (const int role :
             std::initializer_list<int>{Qt::DisplayRole, Qt::TextAlignmentRole, Column::widthRole})
            rows->setHeaderData(at, Qt::Horizontal, columns[at].data(role), role);
    for (const auto& row : shortcutsIn(*window)) {
        QList<QStandardItem*> items;
        const auto where = row[0].isEmpty() ? tr("Anywhere") : row[0];
        for (const auto& cell :
             {Cell{row[1]}, Cell{row[2]}, Cell{where, theme::Font::Body, theme::Color::Muted}}) {
            items << new QStandardItem(cell.text);
            items.last()->setData(cell.data(Cell::role), Cell::role);
        }
        rows->appendRow(items);
    }

    auto* found = new QSortFilterProxyModel(this);
    found->setSourceModel(rows);
    found->setFilterKeyColumn(-1);
    found->setFilterCaseSensitivity(Qt::CaseInsensitive);
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter"));
    filter->setAccessibleName(tr("Filter shortcuts"));
    connect(filter, &QLineEdit::textChanged, found, &QSortFilterProxyModel::setFilterFixedString);
    auto* table = new Table(found, tr("Shortcuts"));
    table->setEmptyText(tr("Nothing matches"));
    auto* done = new QPushButton(tr("Close"));
    connect(done, &QPushButton::clicked, this, &QDialog::accept);

    auto* top = new QHBoxLayout;
    top->addWidget(new Label(windowTitle(), theme::Font::Title), 1);
    top->addWidget(filter);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(new Paragraph(tr("F6 leaves the terminal. Everything else is in the command palette."),
                                    theme::Font::Body, theme::Color::Muted),
                      1);
    bottom->addWidget(done);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(6), theme::space(5), theme::space(6), theme::space(5));
    layout->setSpacing(theme::space(3));
    layout->addLayout(top);
    layout->addWidget(table, 1);
    layout->addLayout(bottom);
    resize(QSize(44, 34) * fontMetrics().height());
}

} // namespace paddock::ui
