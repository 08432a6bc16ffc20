#include "ui/review/comment_store.h"

#include "ui/client/api.h"
#include "ui/kit/wording.h"

#include <algorithm>

namespace paddock::ui {

CommentStore::CommentStore(Api& api, QObject* parent) : QObject(parent), m_api(api) {}

void CommentStore::load(const std::string& sandbox, const std::string& at)
{
    if (sandbox != m_wanted.sandbox || at != m_wanted.at)
        m_loading.reset();
    if (std::exchange(m_wanted, {sandbox, at}).sandbox != sandbox && !std::exchange(m_comments, {}).empty())
        emit changed();
    reload();
}

void CommentStore::reload()
{
    m_loadAgain = m_loading != nullptr;
    if (m_loadAgain || m_wanted.sandbox.empty())
        return;
    m_loading = std::make_unique<QObject>();
    m_api.call(m_wanted, m_loading.get(), [this](const Result<std::vector<api::Comment>>& reply) {
        m_loading.release()->deleteLater();
        if (m_loadAgain)
            reload();
        if (!reply)
            emit loadFailed(sentence(reply.error()));
        else if (std::exchange(m_comments, *reply) != *reply)
            emit changed();
    });
}

QString CommentStore::unsentText() const
{
    QStringList paragraphs;
    for (const auto& comment : m_comments)
        if (comment.isUnsent())
            paragraphs << shown(placeOf(comment)) + '\n' + wireOf(comment.text);
    return paragraphs.join("\n\n");
}

template <typename M>
void CommentStore::change(M params, QObject* context, const Done& done)
{
    params.sandbox = m_wanted.sandbox;
    m_api.call(params, this,
               [this, sandbox = params.sandbox, waiting = QPointer(context),
                done](const Result<typename M::Reply>& reply) {
                   if (waiting)
                       done(reply ? QString() : sentence(reply.error()));
                   // A new comment takes its editor's place at once.
                   if constexpr (std::is_same_v<M, api::CommentAdd>) {
                       if (reply && sandbox == m_wanted.sandbox &&
                           std::ranges::count(m_comments, reply->id, &api::Comment::id) == 0) {
                           m_comments.push_back(*reply);
                           emit changed();
                       }
                   }
                   reload();
               });
}

void CommentStore::add(api::CommentAdd params, QObject* context, const Done& done)
{
    change(std::move(params), context, done);
}

void CommentStore::edit(api::CommentEdit params, QObject* context, const Done& done)
{
    change(std::move(params), context, done);
}

void CommentStore::remove(std::int64_t id, QObject* context, const Done& done)
{
    change(api::CommentRemove{.id = id}, context, done);
}

} // namespace paddock::ui
