#pragma once

#include "core/api/types/comments.h"
#include "core/base/sys/result.h"

#include <QObject>
#include <functional>
#include <memory>

namespace paddock::ui {

class Api;

/// A copy of one sandbox's comments, which the daemon keeps, and the calls that change them.
class CommentStore : public QObject {
    Q_OBJECT
public:
    /// Gets a sentence if the call failed, and else an empty string.
    using Done = std::function<void(const QString& problem)>;

    CommentStore(Api& api, QObject* parent);

    /// Finds their lines at a point. Calls during a load cause one more.
    void load(const std::string& sandbox, const std::string& at);
    void reload();
    const std::vector<api::Comment>& all() const { return m_comments; }
    /// Each with its place, for the user to hand to an agent that takes no prompt from Paddock.
    QString unsentText() const;

    /// These fill in the sandbox. `done` does not run once `context` has gone.
    void add(api::CommentAdd params, QObject* context, const Done& done);
    void edit(api::CommentEdit params, QObject* context, const Done& done);
    void remove(std::int64_t id, QObject* context, const Done& done);

signals:
    void changed();
    void loadFailed(const QString& reason);
    /// For whoever sends them to emit first, so that what is being written goes too.
    void aboutToSend();

private:
    template <typename M>
    void change(M params, QObject* context, const Done& done);

    Api& m_api;
    api::CommentList m_wanted;
    std::vector<api::Comment> m_comments;
    std::unique_ptr<QObject> m_loading; ///< Replacing it drops the load.
    bool m_loadAgain = false;
};

} // namespace paddock::ui
