#pragma once

#include <QListView>

namespace paddock::ui {

class FileModel;
class ShownChanges;

/// The outline of changes. It keeps its current row, and that row's place on the screen, when rows come and
/// go.
class FileList : public QListView {
    Q_OBJECT
public:
    explicit FileList(ShownChanges& changes, QWidget* parent = nullptr);

    void setFilter(const QString& text);
    /// The file that is open, which stays so while the current row is a folder.
    const QString& openPath() const { return m_open; }
    void open(const QString& path);
    /// Makes a file the open one without opened(), and unfolds no folder for it.
    void follow(const QString& path);
    /// The files of the current row.
    QStringList currentPaths() const;
    const QStringList& order() const;
    /// Opens the next (1) or previous (-1) file. False at either end.
    bool step(int direction);

signals:
    /// The path is empty when no file is left.
    void opened(const QString& path);
    /// order() is that of the present changes and filter.
    void rebuilt();
    /// Enter was pressed on a file.
    void entered();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    void rememberPlace();
    void restorePlace();
    void setOpen(const QString& path);
    void toggle(const QModelIndex& index);

    FileModel* m_model;
    QString m_open;
    qsizetype m_openIndex = 0;
    /// Across a reset: the current row, and rows that were in view with their height on the screen.
    QString m_currentKey;
    QList<std::pair<QString, int>> m_inView;
};

} // namespace paddock::ui
