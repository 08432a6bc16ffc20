#include "ui/review/file_list.h"

#include "ui/review/file_delegate.h"
#include "ui/review/file_model.h"

#include <QKeyEvent>
#include <QScrollBar>

namespace paddock::ui {

FileList::FileList(ShownChanges& changes, QWidget* parent)
    : QListView(parent), m_model(new FileModel(changes, this))
{
    setAccessibleName(tr("Changed files"));
    setModel(m_model);
    setItemDelegate(new FileDelegate(this));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setResizeMode(Adjust);
    setEditTriggers(NoEditTriggers);
    connect(m_model, &FileModel::modelAboutToBeReset, this, &FileList::rememberPlace);
    connect(m_model, &FileModel::modelReset, this, &FileList::restorePlace);
    connect(m_model, &FileModel::rebuilt, this, &FileList::rebuilt);
}

void FileList::setFilter(const QString& text)
{
    connect(
        m_model, &FileModel::rebuilt, this, [this] { scrollTo(currentIndex()); }, Qt::SingleShotConnection);
    m_model->setFilter(text);
}

const QStringList& FileList::order() const
{
    return m_model->order();
}

QStringList FileList::currentPaths() const
{
    return currentIndex().isValid() ? m_model->row(currentIndex().row()).paths : QStringList();
}

void FileList::rememberPlace()
{
    m_currentKey = currentIndex().isValid() ? m_model->row(currentIndex().row()).key : QString();
    m_inView.clear();
    if (verticalScrollBar()->value() == 0)
        return;
    for (auto index = indexAt({width() / 2, 0}); index.isValid() && visualRect(index).top() < height();
         index = index.siblingAtRow(index.row() + 1))
        m_inView.insert(index == currentIndex() ? 0 : m_inView.size(),
                        {m_model->row(index.row()).key, visualRect(index).top()});
}

void FileList::restorePlace()
{
    if (m_model->rowCount() == 0) {
        if (m_model->changes().isLoaded() && !m_model->changes().find(m_open))
            setOpen({});
        return;
    }
    // When the open file has gone, as after an export, the one that took its place opens.
    if (!order().contains(m_open))
        setOpen(order().value(std::min(m_openIndex, order().size() - 1)));
    const int kept = m_model->rowOf(m_currentKey);
    const bool keepsCurrent = kept >= 0 && m_model->row(kept).kind != FileModel::Row::File;
    doItemsLayout();
    setAutoScroll(false);
    setCurrentIndex(m_model->index(keepsCurrent ? kept : m_model->rowOf(m_open)));
    setAutoScroll(true);
    for (const auto& [key, top] : std::as_const(m_inView)) {
        if (const int row = m_model->rowOf(key); row >= 0) {
            verticalScrollBar()->setValue(verticalScrollBar()->value() +
                                          visualRect(m_model->index(row)).top() - top);
            return;
        }
    }
}

void FileList::setOpen(const QString& path)
{
    m_openIndex = std::max<qsizetype>(order().indexOf(path), 0);
    if (std::exchange(m_open, path) != path)
        emit opened(path);
}

void FileList::open(const QString& path)
{
    m_model->reveal(path);
    // The row of a long list comes later.
    if (const int row = m_model->rowOf(path); row >= 0)
        setCurrentIndex(m_model->index(row));
    else if (order().contains(path))
        setOpen(path);
}

void FileList::follow(const QString& path)
{
    m_open = path;
    m_openIndex = std::max<qsizetype>(order().indexOf(path), 0);
    if (const int row = m_model->rowOf(path); row >= 0)
        setCurrentIndex(m_model->index(row));
}

bool FileList::step(int direction)
{
    const QString next = order().value(order().indexOf(m_open) + direction);
    if (!next.isEmpty())
        open(next);
    return !next.isEmpty();
}

void FileList::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QListView::currentChanged(current, previous);
    if (current.isValid() && m_model->row(current.row()).kind == FileModel::Row::File)
        setOpen(QString(m_model->row(current.row()).key));
}

/// Qt would measure every row of the range, and a mark bears on them all.
void FileList::dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles)
{
    const QModelIndex top = indexAt({width() / 2, 0});
    const QModelIndex bottom = indexAt({width() / 2, viewport()->height() - 1});
    QListView::dataChanged(top.isValid() ? top : first, bottom.isValid() ? bottom : last, roles);
}

void FileList::toggle(const QModelIndex& index)
{
    const bool ticked = index.data(Qt::CheckStateRole).toInt() == Qt::Checked;
    m_model->setData(index, ticked ? Qt::Unchecked : Qt::Checked, Qt::CheckStateRole);
}

void FileList::keyPressEvent(QKeyEvent* event)
{
    if (!currentIndex().isValid())
        return QListView::keyPressEvent(event);
    const auto row = m_model->row(currentIndex().row());
    const int key = event->key();
    const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (key == Qt::Key_Space)
        toggle(currentIndex());
    else if (row.kind == FileModel::Row::Folder && (enter || key == Qt::Key_Left || key == Qt::Key_Right))
        m_model->setFolded(row.key, enter ? !m_model->isFolded(row) : key == Qt::Key_Left);
    else if (enter || key == Qt::Key_Right)
        emit entered();
    else
        QListView::keyPressEvent(event);
}

void FileList::mousePressEvent(QMouseEvent* event)
{
    const QModelIndex index = indexAt(event->pos());
    if (!index.flags().testFlag(Qt::ItemIsEnabled))
        return;
    const auto row = m_model->row(index.row());
    const bool left = event->button() == Qt::LeftButton;
    if (left &&
        FileDelegate::boxRect(visualRect(index), index).adjusted(-6, -6, 4, 6).contains(event->pos())) {
        toggle(index);
        return;
    }
    setCurrentIndex(index);
    if (left && row.kind == FileModel::Row::Folder)
        m_model->setFolded(row.key, !m_model->isFolded(row));
}

void FileList::mouseDoubleClickEvent(QMouseEvent* event)
{
    mousePressEvent(event);
}

} // namespace paddock::ui
