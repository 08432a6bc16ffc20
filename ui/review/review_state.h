#pragma once

#include "core/api/types/review.h"
#include "core/api/types/sandbox.h"
#include "ui/client/api.h"
#include "ui/client/caller.h"
#include "ui/review/change.h"
#include "ui/review/progress_file.h"

#include <QTimer>

namespace paddock::ui {

class CommentStore;

/// The changes of one sandbox, and how far the user has got with them: what is ticked, seen and viewed.
class ReviewState : public QObject {
    Q_OBJECT
public:
    /// Takes up the progress that an earlier window left.
    /// `work` is the id of a piece of its git work, or empty for its files.
    ReviewState(Api& api, Caller& caller, const api::Sandbox& sandbox, const QString& work = "");
    ~ReviewState() override;

    const api::Sandbox& sandbox() const { return m_sandbox; }
    /// Returns whether the changes may be out of date now.
    bool setSandbox(const api::Sandbox& sandbox);
    const QString& work() const { return m_work; }
    QString projectName() const;
    Api& api() const { return m_api; }
    /// Api::call, with the sandbox and the piece of git work filled in.
    template <typename M, typename Then>
    void call(M params, QObject* context, Then callback) const
    {
        m_api.call(addressed(std::move(params)), context, std::move(callback));
    }
    /// The same, with the user's `context` filled in too.
    template <typename M, typename Then>
    void callAsUser(M params, QObject* context, Then callback) const
    {
        m_caller.withContext(m_sandbox.project, context,
                             [client = &m_api, whole = addressed(std::move(params)), context,
                              callback = std::move(callback)](const api::Context& user) mutable {
                                 whole.context = user;
                                 client->call(whole, context, callback);
                             });
    }
    Caller& caller() const { return m_caller; }

    /// Ends in changesChanged() or loadFailed(). Calls during a load cause one more.
    void reload();
    bool isLoaded() const { return m_loaded; }
    /// Sorted by path. References end with the next changesChanged().
    const std::vector<Change>& changes() const { return m_list->changes; }
    const std::shared_ptr<const ChangeList>& list() const { return m_list; }
    const Change* find(const QString& path) const { return m_list->find(path); }
    /// Takes a change that is newer than the list.
    void replace(const Change& change);
    const QStringList& notes() const { return m_notes; }
    /// The reply of review.changes without its changes.
    const api::ReviewChanges::Reply& extras() const { return m_extras; }

    Qt::CheckState choice(const Change& change) const;
    QSet<QString> chosenHunks(const Change& change) const;
    void choose(const QStringList& paths, bool chosen);
    void toggleHunk(const QString& path, const QString& id);
    /// What is ticked.
    std::vector<api::FileChoice> selection() const;
    /// For files that the user has just exported or discarded, which changes their versions.
    void expectChange(const std::vector<api::FileChoice>& files);

    /// Notes that a version has been in front of the user.
    void markSeen(const QString& path, const QString& version);
    bool changedSinceSeen(const Change& change) const;
    /// A mark holds for one version.
    bool isViewed(const Change& change) const;
    int viewedCount() const;
    void setViewed(const QString& path, bool viewed);

    CommentStore& comments() const { return *m_comments; }
    const QString& testCommand() const { return m_progress.testCommand; }
    void setTestCommand(const QString& command);

signals:
    void changesChanged();
    /// Anything of the progress.
    void marksChanged();
    void loadFailed(const QString& reason);
    void saveFailed(const QString& file);

private:
    template <typename M>
    M addressed(M params) const
    {
        params.sandbox = m_sandbox.name;
        // Also if it is empty: without it, an undo takes back the last export of any of the sandbox's
        // reviews.
        if constexpr (requires { params.work; })
            params.work = m_work.toStdString();
        return params;
    }
    /// Tells this sandbox's progress from that of an earlier one with its name.
    QString identity() const;
    void save();
    void handOverComments();

    void finishLoad();
    void accept(std::shared_ptr<const ChangeList> list, const api::ReviewChanges::Reply& extras);
    void carryMarks(const Change& before, const Change& now);

    Api& m_api;
    Caller& m_caller;
    api::Sandbox m_sandbox;
    QString m_work;
    ProgressFile m_file;
    CommentStore* m_comments;
    std::shared_ptr<const ChangeList> m_list = ChangeList::of({});
    QStringList m_notes;
    api::ReviewChanges::Reply m_extras;
    Progress m_progress;
    QTimer m_saveSoon;
    bool m_loaded = false;
    bool m_loading = true; ///< At first, the progress.
    bool m_loadAgain = false;
};

} // namespace paddock::ui
