#include "ui/review/review_state.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

namespace {

std::vector<Change> changesIn(const std::vector<api::Change>& list)
{
    std::vector<Change> changes;
    changes.reserve(list.size());
    for (const auto& change : list)
        changes.push_back(Change::from(change));
    return changes;
}

} // namespace

ReviewState::ReviewState(Api& api, Caller& caller, const api::Sandbox& sandbox, const QString& work)
    : m_api(api), m_caller(caller), m_sandbox(sandbox), m_work(work),
      m_file(api.places().state, sandbox, work)
{
    m_file.load(identity(), this, [this](const Progress& progress) {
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
    m_file.save(identity(), m_progress, this, [this] { emit saveFailed(m_file.path()); });
}

bool ReviewState::setSandbox(const api::Sandbox& sandbox)
{
    const auto before = std::exchange(m_sandbox, sandbox);
    return before.revision != sandbox.revision || before.state != sandbox.state;
}

QString ReviewState::projectName() const
{
    return shownBytes(sys::baseName(m_sandbox.project));
}

QString ReviewState::identity() const
{
    return QString::fromStdString(text::timestamp(m_sandbox.created.ms));
}

void ReviewState::reload()
{
    m_loadAgain = std::exchange(m_loading, true);
    if (m_loadAgain)
        return;
    call(api::ReviewChanges{}, this, [this](Result<api::ReviewChanges::Reply> reply) {
        if (!reply) {
            finishLoad();
            emit loadFailed(sentence(reply.error()));
            return;
        }
        auto convert = [list = std::exchange(reply->changes, {})] { return changesIn(list); };
        inBackground(this, std::move(convert),
                     [this, extras = std::move(*reply)](std::vector<Change> changes) {
                         finishLoad();
                         accept(std::move(changes), extras);
                     });
    });
}

void ReviewState::finishLoad()
{
    m_loading = false;
    if (m_loadAgain)
        reload();
}

void ReviewState::accept(std::vector<Change> changes, const api::ReviewChanges::Reply& extras)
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
    for (const auto& note : extras.notes)
        m_notes << shown(note);
    m_extras = extras;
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

std::vector<api::FileChoice> ReviewState::selection() const
{
    std::vector<api::FileChoice> files;
    for (const auto& change : m_changes) {
        const auto state = choice(change);
        if (state == Qt::Unchecked)
            continue;
        api::FileChoice file{bytesOf(change.path), bytesOf(change.version)};
        if (state == Qt::PartiallyChecked) {
            QStringList hunks = chosenHunks(change).values();
            hunks.sort();
            auto& ids = file.hunks.emplace();
            for (const auto& id : std::as_const(hunks))
                ids.push_back(bytesOf(id));
        }
        files.push_back(std::move(file));
    }
    return files;
}

void ReviewState::expectChange(const std::vector<api::FileChoice>& files)
{
    for (const auto& file : files) {
        auto& marks = m_progress.marks[wireOf(file.path)];
        marks.seen.clear();
        marks.handled << wireOf(file.version);
    }
    emit marksChanged();
    reload();
}

void ReviewState::markSeen(const QString& path, const QString& version)
{
    if (std::exchange(m_progress.marks[path].seen, version) != version)
        emit marksChanged();
}

bool ReviewState::changedSinceSeen(const Change& change) const
{
    const auto marks = m_progress.marks.value(change.path);
    return !marks.seen.isEmpty() && marks.seen != change.version && !marks.handled.contains(change.version);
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
