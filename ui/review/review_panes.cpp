#include "ui/review/review_panes.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/splitters.h"
#include "ui/review/diff_search.h"
#include "ui/review/file_header.h"
#include "ui/review/file_list.h"
#include "ui/review/file_pane.h"
#include "ui/viewers/diff_view.h"

#include <QActionGroup>
#include <QLineEdit>
#include <QMenu>
#include <QVBoxLayout>

namespace paddock::ui {

ReviewPanes::ReviewPanes(ShownChanges& changes, QWidget* parent)
    : QSplitter(parent), m_changes(changes), m_review(changes.review()), m_layoutMenu(new QMenu(this)),
      m_moreMenu(new QMenu(this)), m_filter(new QLineEdit), m_list(new FileList(changes)),
      m_header(new FileHeader(m_review, m_layoutMenu, m_moreMenu)), m_pane(new FilePane(changes)),
      m_search(new DiffSearch(changes, *m_list, *m_pane))
{
    m_filter->setPlaceholderText(tr("Filter files"));
    m_filter->setAccessibleName(m_filter->placeholderText());
    auto* filterRow = new QHBoxLayout;
    filterRow->setContentsMargins(theme::space(2), theme::space(2), theme::space(2), 0);
    filterRow->addWidget(m_filter);
    const auto addColumn = [this] {
        auto* column = new QWidget;
        auto* layout = new QVBoxLayout(column);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        addWidget(column);
        return layout;
    };
    auto* left = addColumn();
    left->addLayout(filterRow);
    left->addWidget(m_list);
    auto* right = addColumn();
    right->addWidget(m_header);
    right->addWidget(makeRule(Qt::Horizontal));
    right->addWidget(m_pane, 1);
    right->addWidget(m_search);
    setChildrenCollapsible(false);
    setStretchFactor(1, 1);
    setSizes({theme::space(76), theme::space(76)});
    rememberSplitter(this, "changes");
    setFocusProxy(m_list);

    connect(m_filter, &QLineEdit::textChanged, m_list, &FileList::setFilter);
    connect(m_filter, &QLineEdit::returnPressed, m_list, qOverload<>(&QWidget::setFocus));
    connect(m_list, &FileList::opened, this, [this](const QString& path) {
        m_pane->open(path);
        showHeader();
    });
    connect(m_list, &FileList::rebuilt, this, [this] { m_pane->setOrder(m_list->order()); });
    connect(m_pane, &FilePane::scrolledTo, this, [this](const QString& path) {
        m_list->follow(path);
        showHeader();
    });
    connect(m_list, &FileList::entered, this, [this] {
        if (m_pane->diff().isVisible())
            m_pane->diff().setFocus();
    });
    connect(m_pane, &FilePane::fileShown, this, [this] {
        if (const auto [path, direction] = std::exchange(m_entering, {});
            direction != 0 && path == m_pane->shownPath())
            m_pane->diff().enterFrom(direction);
        if (!m_pane->diff().isVisible() && !m_filter->hasFocus() && isAncestorOf(focusWidget()) &&
            focusWidget()->hasFocus())
            m_list->setFocus();
    });
    connect(m_header, &FileHeader::activityRequested, this, &ReviewPanes::activityRequested);
    connect(m_header, &FileHeader::viewedClicked, this, &ReviewPanes::toggleViewed);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_list, &m_pane->diff()}) {
        widget->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(widget, &QWidget::customContextMenuRequested, this,
                [this, widget](QPoint point) { m_moreMenu->popup(widget->mapToGlobal(point)); });
    }
    connect(&changes, &ShownChanges::changed, this, &ReviewPanes::showHeader);
    connect(&m_review, &ReviewState::marksChanged, this, &ReviewPanes::showHeader);
    addLayoutChoice();
    addNavigation();
}

void ReviewPanes::resizeEvent(QResizeEvent* event)
{
    // In a narrow page the list gives way to the diff.
    const bool narrow = width() < 48 * fontMetrics().height();
    QSplitter::resizeEvent(event);
    if (narrow && m_roomyListWidth == 0)
        m_roomyListWidth = sizes().first();
    if (m_roomyListWidth == 0)
        return;
    const int list = narrow ? std::min(m_roomyListWidth, width() / 3) : std::exchange(m_roomyListWidth, 0);
    setSizes({list, width() - handleWidth() - list});
}

QAction* ReviewPanes::addCommand(const QString& text, const QList<QKeySequence>& keys,
                                 std::function<void()> run)
{
    auto* action = m_moreMenu->addAction(text, this, std::move(run));
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    action->setShortcutVisibleInContextMenu(true);
    addAction(action);
    return action;
}

void ReviewPanes::addLayoutChoice()
{
    auto* group = new QActionGroup(this);
    for (const bool sideBySide : {false, true}) {
        auto* action =
            group->addAction(m_layoutMenu->addAction(sideBySide ? tr("Side by side") : tr("Unified")));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, action, sideBySide] {
            m_pane->diff().setSideBySide(sideBySide);
            m_header->setLayoutName(action->text());
        });
    }
    group->actions().first()->trigger();
    addCommand(tr("Unified or side by side"), {Qt::Key_S},
               [group] { group->actions().at(group->actions().first()->isChecked() ? 1 : 0)->trigger(); });
}

void ReviewPanes::addNavigation()
{
    addCommand(tr("Show the whole file"), {Qt::Key_W}, [this] { m_pane->diff().unfoldAll(); });
    addCommand(tr("Find…"), {Qt::Key_Slash, QKeySequence::Find}, [this] { m_search->open(); });
    addCommand(tr("Filter files"), {Qt::Key_T}, [this] {
        m_filter->setFocus();
        m_filter->selectAll();
    });
    m_moreMenu->addSeparator();
    addCommand(tr("Next file"), {Qt::Key_J}, [this] { m_list->step(1); });
    addCommand(tr("Previous file"), {Qt::Key_K}, [this] { m_list->step(-1); });
    addCommand(tr("Next hunk"), {Qt::Key_N}, [this] { stepHunk(1); });
    addCommand(tr("Previous hunk"), {Qt::Key_P}, [this] { stepHunk(-1); });
    addCommand(tr("Mark viewed and go on"), {Qt::Key_V}, [this] {
        m_pane->setViewed(m_list->openPath(), true);
        m_list->step(1);
    });
    addCommand(tr("Tick or untick the file"), {Qt::Key_X}, [this] {
        if (const Change* change = m_review.find(m_list->openPath()))
            m_review.choose({change->path}, m_review.choice(*change) != Qt::Checked);
    });
    m_moreMenu->addSeparator();
}

void ReviewPanes::stepHunk(int direction)
{
    if (m_pane->diff().isVisible())
        m_pane->diff().setFocus();
    if (m_pane->diff().stepHunk(direction))
        return;
    m_entering = {m_list->order().value(m_list->order().indexOf(m_list->openPath()) + direction), direction};
    m_list->step(direction);
}

void ReviewPanes::toggleViewed()
{
    if (const Change* change = m_review.find(m_list->openPath()))
        m_review.setViewed(change->path, !m_review.isViewed(*change));
}

void ReviewPanes::open(const QString& path)
{
    m_filter->clear();
    // Asked for again, the open file is shown afresh, which counts as having looked at it.
    if (m_pane->shownPath() == path) {
        m_pane->open({});
        m_pane->open(path);
    }
    m_list->open(path);
}

void ReviewPanes::setOnePage(bool onePage)
{
    m_header->setOnePage(onePage);
    m_pane->setOnePage(onePage);
    showHeader();
}

void ReviewPanes::showHeader()
{
    const Change* change = m_changes.find(m_list->openPath());
    m_header->setVisible(change != nullptr);
    m_pane->setVisible(change != nullptr);
    if (change)
        m_header->showChange(*change);
}

} // namespace paddock::ui
