#include "ui/changes/review_state.h"

#include "ui/common/wording.h"

namespace paddock::ui {

ReviewState::ReviewState(Api& api, QObject* parent) : QObject(parent), m_api(api) {}

bool ReviewState::setSandbox(const QJsonObject& sandbox)
{
    const QJsonObject before = std::exchange(m_sandbox, sandbox);
    return before["revision"] != sandbox["revision"] || before["state"] != sandbox["state"];
}

QString ReviewState::projectName() const
{
    return shown(m_sandbox["project"].toString().section('/', -1));
}

void ReviewState::call(const QString& method, QJsonObject params, QObject* context,
                       Api::Callback callback) const
{
    params["sandbox"] = m_sandbox["name"];
    m_api.call(method, params, context, std::move(callback));
}

void ReviewState::reload()
{
    m_loadAgain = std::exchange(m_loading, true);
    if (m_loadAgain)
        return;
    call("review.changes", {}, this, [this](const Api::Reply& reply) {
        m_loading = false;
        if (m_loadAgain)
            reload();
        if (reply)
            accept(reply->toObject());
        else
            emit loadFailed(sentence(reply.error()));
    });
}

void ReviewState::accept(const QJsonObject& result)
{
    std::vector<Change> changes;
    QHash<QString, int> indexes;
    for (const auto value : result["changes"].toArray()) {
        const Change& change = changes.emplace_back(Change::from(value.toObject()));
        indexes[change.path] = static_cast<int>(changes.size()) - 1;
        if (const Change* before = find(change.path))
            carryMarks(*before, change);
    }
    m_changes = std::move(changes);
    m_indexes = std::move(indexes);
    m_marks.removeIf([this](const auto& entry) { return !m_indexes.contains(entry.key()); });
    m_notes.clear();
    for (const QJsonValue note : result["notes"].toArray())
        m_notes << shown(note);
    m_loaded = true;
    emit changesChanged();
}

/// A tick was not meant for a file that has since become one to hold back.
void ReviewState::carryMarks(const Change& before, const Change& now)
{
    if (before.selected && !now.selected && before.version != now.version && m_marks.contains(now.path)) {
        m_marks[now.path].chosen.reset();
        m_marks[now.path].hunks.clear();
    }
}

const Change* ReviewState::find(const QString& path) const
{
    const int index = m_indexes.value(path, -1);
    return index < 0 ? nullptr : &m_changes[index];
}

void ReviewState::replace(const Change& change)
{
    const Change* before = find(change.path);
    if (!before || before->version == change.version)
        return;
    carryMarks(*before, change);
    m_changes[m_indexes[change.path]] = change;
    emit changesChanged();
}

Qt::CheckState ReviewState::choice(const Change& change) const
{
    const Marks marks = m_marks.value(change.path);
    if (marks.hunks.isEmpty())
        return marks.chosen.value_or(change.selected) ? Qt::Checked : Qt::Unchecked;
    const auto chosen =
        std::ranges::count_if(change.hunks, [&](const QString& id) { return marks.hunks.contains(id); });
    return chosen == 0 ? Qt::Unchecked : chosen == change.hunks.size() ? Qt::Checked : Qt::PartiallyChecked;
}

QSet<QString> ReviewState::chosenHunks(const Change& change) const
{
    const QSet<QString> all(change.hunks.begin(), change.hunks.end());
    return choice(change) == Qt::Checked ? all : m_marks.value(change.path).hunks & all;
}

void ReviewState::choose(const QStringList& paths, bool chosen)
{
    for (const auto& path : paths) {
        m_marks[path].chosen = chosen;
        m_marks[path].hunks.clear();
    }
    emit marksChanged();
}

void ReviewState::toggleHunk(const QString& path, const QString& id)
{
    const Change* change = find(path);
    if (!change)
        return;
    auto hunks = chosenHunks(*change);
    if (!hunks.remove(id))
        hunks.insert(id);
    const bool all = hunks.size() == change->hunks.size();
    m_marks[path].chosen = all;
    m_marks[path].hunks = all ? QSet<QString>() : hunks;
    emit marksChanged();
}

QJsonArray ReviewState::selection() const
{
    QJsonArray files;
    for (const auto& change : m_changes) {
        const auto state = choice(change);
        if (state == Qt::Unchecked)
            continue;
        QJsonObject file{{"path", change.path}, {"version", change.version}};
        if (state == Qt::PartiallyChecked) {
            QStringList hunks = chosenHunks(change).values();
            hunks.sort();
            file["hunks"] = QJsonArray::fromStringList(hunks);
        }
        files << file;
    }
    return files;
}

void ReviewState::exported(const QJsonArray& selection)
{
    for (const QJsonValue file : selection) {
        if (file["hunks"].isArray())
            m_marks[file["path"].toString()] = {.chosen = false};
        else
            m_marks.remove(file["path"].toString());
    }
    reload();
}

void ReviewState::markSeen(const QString& path, const QString& version)
{
    if (std::exchange(m_marks[path].seen, version) != version)
        emit marksChanged();
}

bool ReviewState::changedSinceSeen(const Change& change) const
{
    const QString seen = m_marks.value(change.path).seen;
    return !seen.isEmpty() && seen != change.version;
}

bool ReviewState::isViewed(const Change& change) const
{
    return m_marks.value(change.path).viewed == change.version;
}

void ReviewState::setViewed(const QString& path, bool viewed)
{
    if (const Change* change = find(path)) {
        m_marks[path].viewed = viewed ? change->version : QString();
        emit marksChanged();
    }
}

} // namespace paddock::ui
