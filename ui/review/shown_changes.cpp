#include "ui/review/shown_changes.h"

#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/comment_store.h"

namespace paddock::ui {

ShownChanges::ShownChanges(ReviewState& review) : m_review(review) {}

void ShownChanges::setScope(Scope scope)
{
    if (std::exchange(m_scope, scope) == scope)
        return;
    m_loading.reset();
    m_list = ChangeList::of({});
    m_error.clear();
    m_isLoaded = false;
    emit scopeChanged();
    emit changed();
    if (m_review.isLoaded())
        refresh(m_isLookedAt);
}

void ShownChanges::refresh(bool isLookedAt)
{
    m_isLookedAt = isLookedAt;
    if (m_scope == Scope::Unexported)
        take(m_review.list(), {&m_review.api(), {m_review.sandbox().name}, true, bytesOf(m_review.work())});
    if (m_review.work().isEmpty())
        load();
}

void ShownChanges::load()
{
    m_loadAgain = m_loading != nullptr;
    if (m_loadAgain)
        return;
    m_loading = std::make_unique<QObject>();
    m_review.call(api::ReviewPoints{.looked = m_isLookedAt}, m_loading.get(),
                  [this](const Result<api::ReviewPoints::Reply>& points) {
                      if (points)
                          m_points = *points;
                      if (m_scope == Scope::Unexported)
                          return finishLoad();
                      if (points || m_scope == Scope::Everything)
                          return compare();
                      take(ChangeList::of({}), {}, sentence(points.error()));
                      finishLoad();
                  });
}

void ShownChanges::compare()
{
    DiffSource source{
        .client = &m_review.api(), .points = {m_review.sandbox().name}, .unexported = m_review.list()};
    if (m_scope == Scope::SinceLooked)
        source.points.from = m_points.since;
    if (m_scope == Scope::LastTurn)
        source.points = {source.points.sandbox, m_points.from, m_points.to};
    if (source.points.from.empty() || source.points.to.empty()) {
        take(ChangeList::of({}), {});
        return finishLoad();
    }
    const QString version = source.points.to == "now" ? QString::number(++m_loads) : wireOf(source.points.to);
    m_review.api().call(api::CompareChanges{source.points}, m_loading.get(),
                        [this, source, version](Result<api::CompareChanges::Reply> reply) {
                            if (!reply) {
                                take(ChangeList::of({}), {}, sentence(reply.error()));
                                return finishLoad();
                            }
                            inBackground(
                                m_loading.get(),
                                ChangeList::maker(std::move(reply->changes), version, source.unexported),
                                [this, source](const std::shared_ptr<const ChangeList>& list) {
                                    take(list, source);
                                    finishLoad();
                                });
                        });
}

void ShownChanges::take(std::shared_ptr<const ChangeList> list, const DiffSource& source,
                        const QString& error)
{
    m_list = std::move(list);
    m_source = source;
    m_error = error;
    m_isLoaded = true;
    m_review.comments().load(m_review.sandbox().name, source.points.to);
    emit changed();
}

void ShownChanges::finishLoad()
{
    m_loading.release()->deleteLater();
    if (m_loadAgain)
        load();
}

} // namespace paddock::ui
