#include "ui/review/review_state.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"
#include "ui/review/comment_store.h"
#include "ui/review/large_values.h"

#include <algorithm>

namespace paddock::ui {

ReviewState::ReviewState(Api& api, Caller& caller, const api::Sandbox& sandbox, const QString& work)
    : m_api(api), m_caller(caller), m_sandbox(sandbox), m_work(work),
      m_file(api.places().state, sandbox, work), m_comments(new CommentStore(api, this))
{
    m_file.load(identity(), this, [this](const Progress& progress) {
        m_progress = progress;
        handOverComments();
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

void ReviewState::handOverComments()
{
    for (const auto& comment : std::as_const(m_progress.comments))
        call(comment.asAddition(), this, [this, comment](const Result<api::Comment>& added) {
            if (!added)
                return;
            m_progress.comments.removeOne(comment);
            save();
            m_comments->reload();
        });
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
        auto make = ChangeList::maker(std::exchange(reply->changes, {}));
        inBackground(this, std::move(make),
                     [this, extras = std::move(*reply)](std::shared_ptr<const ChangeList> list) {
                         finishLoad();
                         accept(std::move(list), extras);
                     });
    });
}

void ReviewState::finishLoad()
{
    m_loading = false;
    if (m_loadAgain)
        reload();
}

void ReviewState::accept(std::shared_ptr<const ChangeList> list, const api::ReviewChanges::Reply& extras)
{
    const auto earlier = std::exchange(m_list, std::move(list));
    m_progress.marks.removeIf([this](const auto& entry) { return !find(entry.key()); });
    for (const auto& path : m_progress.marks.keys())
        if (const Change* before = earlier->find(path))
            carryMarks(*before, *find(path));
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

void ReviewState::replace(const Change& change)
{
    const Change* before = find(change.path);
    if (!before || before->version == change.version)
        return;
    carryMarks(*before, change);
    ChangeList newer = *m_list;
    newer.changes[newer.indexes.value(change.path)] = change;
    m_list = shareValue(std::move(newer), std::ssize(changes()) > largeList);
    emit changesChanged();
}

Qt::CheckState ReviewState::choice(const Change& change) const
{
    const auto found = m_progress.marks.constFind(change.path);
    if (found == m_progress.marks.cend())
        return change.selected ? Qt::Checked : Qt::Unchecked;
    const auto& marks = *found;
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
        if (!find(path))
            continue;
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
    for (const auto& change : changes()) {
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
    if (const Change* change = find(path); change && change->version == version)
        m_progress.marks[path].seenContent = change->newVersion;
    if (std::exchange(m_progress.marks[path].seen, version) != version)
        emit marksChanged();
}

bool ReviewState::changedSinceSeen(const Change& change) const
{
    const auto marks = m_progress.marks.value(change.path);
    if (!change.newVersion.isEmpty() && marks.seenContent == change.newVersion)
        return false;
    return !marks.seen.isEmpty() && marks.seen != change.version && !marks.handled.contains(change.version);
}

bool ReviewState::isViewed(const Change& change) const
{
    return m_progress.marks.value(change.path).viewed == change.version;
}

int ReviewState::viewedCount() const
{
    int count = 0;
    for (auto marks = m_progress.marks.cbegin(); marks != m_progress.marks.cend(); ++marks)
        if (const Change* change = marks->viewed.isEmpty() ? nullptr : find(marks.key()))
            count += !change->ignored && marks->viewed == change->version ? 1 : 0;
    return count;
}

void ReviewState::setViewed(const QString& path, bool viewed)
{
    if (const Change* change = find(path)) {
        m_progress.marks[path].viewed = viewed ? change->version : QString();
        emit marksChanged();
    }
}

void ReviewState::setTestCommand(const QString& command)
{
    m_progress.testCommand = command;
    emit marksChanged();
}

} // namespace paddock::ui
