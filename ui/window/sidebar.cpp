#include "ui/window/sidebar.h"

#include "ui/kit/icons.h"
#include "ui/kit/keys.h"
#include "ui/kit/label.h"
#include "ui/window/sidebar_delegate.h"
#include "ui/window/sidebar_model.h"

#include <QBoxLayout>
#include <QListView>
#include <QPushButton>
#include <QTimer>

namespace paddock::ui {
namespace {

/// Its icon and its shortcut.
std::pair<QString, QKeySequence> marksOfPage(Place::Kind kind)
{
    const auto both = Qt::CTRL | Qt::SHIFT;
    switch (kind) {
    case Place::Kind::Overview:
        return {"grid", both | Qt::Key_J};
    case Place::Kind::Protection:
        return {"shield", both | Qt::Key_I};
    case Place::Kind::Secrets:
        return {"key", both | Qt::Key_Y};
    case Place::Kind::Automation:
        return {"bolt", both | Qt::Key_M};
    case Place::Kind::Settings:
        return {"sliders", Qt::CTRL | Qt::Key_Comma};
    default:
        return {"right", {}};
    }
}

} // namespace

Sidebar::Sidebar(const State& state, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent), m_model(new SidebarModel(state, this)), m_list(new QListView),
      m_entries(new QVBoxLayout)
{
    setAccessibleName(tr("Sidebar"));
    setCompact(false);

    auto* create = new QPushButton(icon("plus"), tr("New sandbox"));
    bindKeys(create, Qt::CTRL | Qt::SHIFT | Qt::Key_N);
    create->setFocusPolicy(Qt::TabFocus);
    connect(create, &QPushButton::clicked, this, &Sidebar::newSandboxWanted);

    m_list->setAccessibleName(tr("Projects and sandboxes"));
    m_list->setModel(m_model);
    setFocusProxy(m_list);
    m_list->setItemDelegate(new SidebarDelegate(m_list));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_list->viewport()->setAutoFillBackground(false);
    m_list->viewport()->setAttribute(Qt::WA_Hover);
    // The selection rather than the current row, since that is what assistive tools change.
    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& added) {
                if (added.isEmpty() || m_model->isUpdating())
                    return;
                const auto place = m_model->at(added.indexes().first()).place;
                if (place == m_current)
                    return;
                m_justPicked = true;
                QTimer::singleShot(0, this, [this] { m_justPicked = false; });
                emit picked(place);
            });
    // The press that picks a row of attempts opens it, and later ones close and open it.
    connect(m_list, &QListView::pressed, this, [this](const QModelIndex& index) {
        if (!std::exchange(m_justPicked, false) && m_model->at(index).holdsAttempts())
            m_model->toggle(index);
    });
    connect(m_list, &QListView::clicked, this, &Sidebar::entered);
    connect(m_list, &QListView::activated, this, &Sidebar::entered);
    connect(m_model, &SidebarModel::updated, this, &Sidebar::showCurrent);

    auto* none = new Label(tr("No projects yet"), theme::Font::Small, theme::Color::Muted);
    none->setContentsMargins(theme::space(4), 0, theme::space(4), 0);
    none->setElide(Qt::ElideRight);
    none->hide();
    connect(&state, &State::projectsChanged, none,
            [none, &state] { none->setVisible(state.allProjects().empty()); });

    auto* top = new QVBoxLayout;
    top->setContentsMargins(theme::space(2), 0, theme::space(2), 0);
    top->addWidget(create);
    m_entries->setContentsMargins(top->contentsMargins());
    m_entries->setSpacing(0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, theme::space(3), 0, theme::space(2));
    layout->setSpacing(theme::space(3));
    layout->addLayout(top);
    layout->addWidget(none);
    layout->addWidget(m_list, 1);
    layout->addLayout(m_entries);

    addPage(tr("Overview"), Place::Kind::Overview);
    m_entries->removeWidget(m_pages[Place::Kind::Overview]);
    top->addWidget(m_pages[Place::Kind::Overview]);
    setTabOrder(create, m_pages[Place::Kind::Overview]);
    auto* open = addEntry(tr("Open a project…"));
    open->setIcon(icon("folder"));
    bindKeys(open, Qt::CTRL | Qt::SHIFT | Qt::Key_O);
    connect(open, &QPushButton::clicked, this, &Sidebar::openProjectWanted);
    auto* removed = addEntry(tr("Recently removed…"));
    removed->setIcon(icon("bin"));
    connect(removed, &QPushButton::clicked, this, &Sidebar::removedWanted);
    addPage(tr("Protection"), Place::Kind::Protection);
    addPage(tr("Secrets"), Place::Kind::Secrets);
    addPage(tr("Automation"), Place::Kind::Automation);
    addPage(tr("Settings"), Place::Kind::Settings);
}

void Sidebar::addPage(const QString& text, Place::Kind kind)
{
    connect(m_pages[kind] = addEntry(text), &QPushButton::clicked, this, [this, kind] {
        emit picked({kind});
        emit entered();
    });
    const auto [drawing, keys] = marksOfPage(kind);
    m_pages[kind]->setIcon(icon(drawing));
    bindKeys(m_pages[kind], keys);
}

QPushButton* Sidebar::addEntry(const QString& text)
{
    auto* entry = new QPushButton(text);
    theme::makeEntry(entry);
    entry->setFocusPolicy(Qt::TabFocus);
    m_entries->addWidget(entry);
    return entry;
}

void Sidebar::setCompact(bool compact)
{
    setFixedWidth((compact ? 5 : 15) * fontMetrics().height());
}

void Sidebar::setCurrent(const Place& place)
{
    m_current = place;
    m_model->reveal(place);
    showCurrent();
}

void Sidebar::showCurrent()
{
    const auto index = m_model->indexOf(m_current);
    for (const auto& [kind, entry] : m_pages)
        theme::makeEntry(entry, m_current.kind == kind && !index.isValid());
    if (!index.isValid())
        m_list->clearSelection();
    else if (!m_list->selectionModel()->isSelected(index))
        m_list->setCurrentIndex(index);
}

} // namespace paddock::ui
