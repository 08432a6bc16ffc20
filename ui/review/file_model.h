#pragma once

#include "ui/review/review_state.h"

#include <QAbstractListModel>

namespace paddock::ui {

/// The changes as an outline: flagged files first, then a tree of folders, then what the project ignores.
/// The rows are flat, with a depth, so that thousands of them can be replaced at once while an agent works.
class FileModel : public QAbstractListModel {
    Q_OBJECT
public:
    struct Row {
        enum Kind { Section, Folder, File, Note };
        Kind kind;
        /// A file's path; for the others, something that no path can be.
        QString key;
        QString label;
        int depth = 0;
        /// Of the files that the row stands for.
        QStringList paths;
        /// A second line.
        QString warning;
    };

    /// The review has to outlive the model.
    FileModel(ReviewState& review, QObject* parent);

    const ReviewState& review() const { return m_review; }
    void setFilter(const QString& text);
    bool isFolded(const Row& row) const { return m_folded.contains(row.key); }
    void setFolded(const QString& key, bool folded);
    /// Unfolds the folders above a file.
    void reveal(const QString& path);

    const Row& row(int index) const { return m_rows[index]; }
    /// -1 if there is none.
    int rowOf(const QString& key) const;
    /// The files that pass the filter, in the order of the outline.
    const QStringList& order() const { return m_order; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    void rebuild();
    void showMarks();
    QString changesTitle() const;
    void addTree(std::vector<Row>& rows, const QStringList& paths, qsizetype prefix, int depth, bool visible);
    Row fileRow(const QString& path, qsizetype prefix, int depth) const;
    Qt::CheckState choiceOf(const Row& row) const;
    QString spoken(const Row& row) const;

    ReviewState& m_review;
    std::vector<Row> m_rows;
    QStringList m_order;
    QSet<QString> m_folded;
    QString m_filter;
};

} // namespace paddock::ui
