#pragma once

#include "ui/changes/change.h"
#include "ui/common/api.h"

#include <QHash>
#include <QSet>

namespace paddock::ui {

/// The changes of one sandbox, and how far the user has got with them: what is ticked, seen and viewed.
class ReviewState : public QObject {
    Q_OBJECT
public:
    ReviewState(Api& api, QObject* parent);

    const QJsonObject& sandbox() const { return m_sandbox; }
    /// Returns whether the changes may be out of date now.
    bool setSandbox(const QJsonObject& sandbox);
    QString projectName() const;
    Api& api() const { return m_api; }
    /// Api::call, with the sandbox added to the parameters.
    void call(const QString& method, QJsonObject params, QObject* context, Api::Callback callback) const;

    /// Ends in changesChanged() or loadFailed(). Calls during a load cause one more.
    void reload();
    bool isLoaded() const { return m_loaded; }
    /// Sorted by path. References end with the next changesChanged().
    const std::vector<Change>& changes() const { return m_changes; }
    const Change* find(const QString& path) const;
    /// Takes a change that is newer than the list.
    void replace(const Change& change);
    const QStringList& notes() const { return m_notes; }

    Qt::CheckState choice(const Change& change) const;
    QSet<QString> chosenHunks(const Change& change) const;
    void choose(const QStringList& paths, bool chosen);
    void toggleHunk(const QString& path, const QString& id);
    /// What is ticked, as the `files` of the API.
    QJsonArray selection() const;
    /// After an export, what remains of these files is for later: it stays unticked.
    void exported(const QJsonArray& selection);

    /// Notes that a version has been in front of the user.
    void markSeen(const QString& path, const QString& version);
    bool changedSinceSeen(const Change& change) const;
    /// A mark holds for one version.
    bool isViewed(const Change& change) const;
    void setViewed(const QString& path, bool viewed);

signals:
    void changesChanged();
    void marksChanged();
    void loadFailed(const QString& reason);

private:
    struct Marks {
        std::optional<bool> chosen;
        /// If there are any, only these are chosen, whatever hunks come later.
        QSet<QString> hunks;
        QString seen;
        QString viewed;
    };

    void accept(const QJsonObject& result);
    void carryMarks(const Change& before, const Change& now);

    Api& m_api;
    QJsonObject m_sandbox;
    std::vector<Change> m_changes;
    QHash<QString, int> m_indexes;
    QStringList m_notes;
    QHash<QString, Marks> m_marks;
    bool m_loaded = false;
    bool m_loading = false;
    bool m_loadAgain = false;
};

} // namespace paddock::ui
