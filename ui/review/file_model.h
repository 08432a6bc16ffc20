#pragma once

#include "ui/review/outline.h"
#include "ui/review/shown_changes.h"

#include <QAbstractListModel>

namespace paddock::ui {

/// The outline of the shown changes, with their ticks. That of a long list is made off the GUI thread, and
/// until then the earlier rows stay.
class FileModel : public QAbstractListModel {
    Q_OBJECT
public:
    using Row = Outline::Row;

    /// The changes have to outlive the model.
    FileModel(ShownChanges& changes, QObject* parent);

    const ShownChanges& changes() const { return m_changes; }
    const ReviewState& review() const { return m_review; }
    bool isExported(const QString& path) const;
    void setFilter(const QString& text);
    bool isFolded(const Row& row) const { return m_folded.contains(row.key); }
    void setFolded(const QString& key, bool folded);
    /// Unfolds the folders above a file.
    void reveal(const QString& path);

    const Row& row(int index) const { return m_outline->rows[index]; }
    /// -1 if there is none.
    int rowOf(const QString& key) const;
    /// The files that pass the filter, in the order of the outline.
    const QStringList& order() const { return m_outline->order; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    /// The rows are those of the present changes and filter.
    void rebuilt();

private:
    void rebuild();
    void take(std::shared_ptr<const Outline> outline);
    void showMarks();
    QString changesTitle() const;
    QString labelOf(const Row& row) const;
    /// Nothing if none of its files can be ticked.
    std::optional<Qt::CheckState> choiceOf(const Row& row) const;
    QString spoken(const Row& row) const;

    ShownChanges& m_changes;
    ReviewState& m_review;
    std::shared_ptr<const Outline> m_outline = std::make_shared<Outline>();
    /// Those of the rows that stand for several files, until a mark changes.
    mutable QHash<QString, std::optional<Qt::CheckState>> m_choices;
    std::unique_ptr<QObject> m_building; ///< Destroying it drops the outline that is being made.
    bool m_isStale = false;
    QSet<QString> m_folded;
    QString m_filter;
};

} // namespace paddock::ui
