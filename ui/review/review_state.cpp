#include "ui/review/review_state.h"

#include "ui/client/caller.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

namespace {

std::vector<Change> changesIn(const QJsonArray& list)
{
    std::vector<Change> changes;
    for (const auto value : list)
        changes.push_back(Change::from(value.toObject()));
    return changes;
}

} // namespace

ReviewState::ReviewState(Api& api, Caller& caller, const QJsonObject& sandbox, const QString& work)
    : m_api(api), m_caller(caller), m_sandbox(sandbox), m_work(work),
      m_file(api.places().state, sandbox["name"].toString() + (work.isEmpty() ? "" : '+' + work))
{
    m_file.load(sandbox["created"].toString(), this, [this](const Progress& progress) {
        m_progress = progress;
        finishLoad();
    });
    m_saveSoon.setSingleShot(true);
    m_saveSoon.setInterval(300);
    connect(&m_saveSoon, &QTimer::timeout, this, &ReviewState::save);
    connect(this, &ReviewState::marksChanged, &m_saveSoon, qOverload<>(&QTimer::start));
}

ReviewState::~ReviewState()
{
    if (m_saveSoon.isActive())
        save();
}

void ReviewState::save()
{
    m_file.save(m_sandbox["created"].toString(), m_progress, this,
                [this] { emit saveFailed(m_file.path()); });
}

void ReviewState::forget(const Api& api, const QString& name)
{
    ProgressFile(api.places().state, name).remove();
}

bool ReviewState::setSandbox(const QJsonObject& sandbox)
{
    const QJsonObject before = std::exchange(m_sandbox, sandbox);
    return before["revision"] != sandbox["revision"] || before["state"] != sandbox["state"];
}

QString ReviewState::projectName() const
{
    return shown(m_sandbox["project"].toString().section('/', -1));
}

QJsonObject ReviewState::addressed(const QString& method, QJsonObject params) const
{
    params["sandbox"] = m_sandbox["name"];
    // Without it, an undo takes back the last export of any of the sandbox's reviews.
    if (!m_work.isEmpty() || method == "review.undo")
        params["work"] = m_work;
    return params;
}

void ReviewState::call(const QString& method, QJsonObject params, QObject* context,
                       Api::Callback callback) const
{
    m_api.call(method, addressed(method, std::move(params)), context, std::move(callback));
}

void ReviewState::callAsUser(const QString& method, const QJsonObject& params, QObject* context,
                             Api::Callback callback) const
{
    const QJsonObject named = addressed(method, params);
    m_caller.withContext(
        m_sandbox["project"].toString(), context,
        [api = &m_api, method, named, context, callback = std::move(callback)](const QJsonObject& user) {
            QJsonObject whole = named;
            whole["context"] = user;
            api->call(method, whole, context, callback);
        });
}

void ReviewState::reload()
{
    m_loadAgain = std::exchange(m_loading, true);
    if (m_loadAgain)
        return;
    call("review.changes", {}, this, [this](const Api::Reply& reply) {
        if (!reply) {
            finishLoad();
            emit loadFailed(sentence(reply.error()));
            return;
        }
        inBackground(
            this, [list = (*reply)["changes"].toArray()] { return changesIn(list); },
            [this, result = reply->toObject()](std::vector<Change> changes) {
                finishLoad();
                accept(std::move(changes), result);
            });
    });
}

void ReviewState::finishLoad()
{
    m_loading = false;
    if (m_loadAgain)
        reload();
}

void ReviewState::accept(std::vector<Change> changes, const QJsonObject& result)
{
    QHash<QString, int> indexes;
    indexes.reserve(std::ssize(changes));
    for (const Change& change : changes) {
        indexes[change.path] = static_cast<int>(&change - changes.data());
        if (const Change* before = find(change.path))
            carryMarks(*before, change);
    }
    m_changes = std::move(changes);
    m_indexes = std::move(indexes);
    m_progress.marks.removeIf([this](const auto& entry) { return !m_indexes.contains(entry.key()); });
    m_notes.clear();
    for (const QJsonValue note : result["notes"].toArray())
        m_notes << shown(note);
    m_extras = result;
    m_extras.remove("changes");
    m_loaded = true;
    emit changesChanged();
}

/// A tick was not meant for a file that has since become one to hold back.
void ReviewState::carryMarks(const Change& before, const Change& now)
{
    if (before.selected && !now.selected && before.version != now.version &&
        m_progress.marks.contains(now.path)) {
        m_progress.marks[now.path].chosen.reset();
        m_progress.marks[now.path].hunks.clear();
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
    const auto marks = m_progress.marks.value(change.path);
    if (marks.hunks.isEmpty())
        return marks.chosen.value_or(change.selected) ? Qt::Checked : Qt::Unchecked;
    const auto chosen =
        std::ranges::count_if(change.hunks, [&](const QString& id) { return marks.hunks.contains(id); });
    return chosen == 0 ? Qt::Unchecked : chosen == change.hunks.size() ? Qt::Checked : Qt::PartiallyChecked;
}

QSet<QString> ReviewState::chosenHunks(const Change& change) const
{
    const QSet<QString> all(change.hunks.begin(), change.hunks.end());
    return choice(change) == Qt::Checked ? all : m_progress.marks.value(change.path).hunks & all;
}

void ReviewState::choose(const QStringList& paths, bool chosen)
{
    for (const auto& path : paths) {
        m_progress.marks[path].chosen = chosen;
        m_progress.marks[path].hunks.clear();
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
    m_progress.marks[path].chosen = all;
    m_progress.marks[path].hunks = all ? QSet<QString>() : hunks;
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

void ReviewState::expectChange(const QJsonArray& files)
{
    for (const QJsonValue file : files)
        m_progress.marks[file["path"].toString()].seen.clear();
    reload();
}

void ReviewState::markSeen(const QString& path, const QString& version)
{
    if (std::exchange(m_progress.marks[path].seen, version) != version)
        emit marksChanged();
}

bool ReviewState::changedSinceSeen(const Change& change) const
{
    const QString seen = m_progress.marks.value(change.path).seen;
    return !seen.isEmpty() && seen != change.version;
}

bool ReviewState::isViewed(const Change& change) const
{
    return m_progress.marks.value(change.path).viewed == change.version;
}

void ReviewState::setViewed(const QString& path, bool viewed)
{
    if (const Change* change = find(path)) {
        m_progress.marks[path].viewed = viewed ? change->version : QString();
        emit marksChanged();
    }
}

void ReviewState::setComments(const QList<Progress::Comment>& comments)
{
    m_progress.comments = comments;
    emit marksChanged();
}

void ReviewState::setTestCommand(const QString& command)
{
    m_progress.testCommand = command;
    emit marksChanged();
}

} // namespace paddock::ui
