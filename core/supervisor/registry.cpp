#include "core/supervisor/registry.h"

#include "core/storage/archive.h"
#include "core/supervisor/strays.h"
#include "core/sys/files.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

/// A value from a keyring or a command cannot be masked until the first start has read it.
bool awaitsSecretValues(const Sandbox& sandbox)
{
    return sandbox.record.state == State::Starting && sandbox.record.started == 0 && !sandbox.secrets &&
           sandbox.policy && std::ranges::any_of(sandbox.policy->secrets, [](const auto& setting) {
               return setting.value.source() != policy::Secret::Source::Environment;
           });
}

store::SandboxRow rowToStore(const Sandbox& sandbox)
{
    if (!awaitsSecretValues(sandbox))
        return sandbox.record.toRow();
    Record record = sandbox.record;
    record.spec.command.clear();
    record.spec.resumeCommand.clear();
    return record.toRow();
}

constexpr std::size_t longestName = 64;

bool fitsInName(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_' ||
           letter == '.';
}

} // namespace

bool isValidName(const std::string& name)
{
    return !name.empty() && name.size() <= longestName &&
           std::isalnum(static_cast<unsigned char>(name[0])) != 0 && std::ranges::all_of(name, fitsInName);
}

Result<> Registry::load()
{
    auto& store = m_services.store;
    m_projects = TRY(store::readProjects(store.reader));
    for (const auto& row : TRY(store::readSandboxes(store.reader)))
        list(row);
    if (!store.damagedFile.empty()) {
        m_mended.push_back(
            "The database was damaged, and was rebuilt from what could be read. No workspace is "
            "lost, but events, grants, denials and trust may be; see `paddock grants`. The "
            "damaged file is " +
            text::visible(store.damagedFile) + ".");
    }
    TRY(adoptStrays());
    for (const auto& sandbox : m_sandboxes)
        if (!store.damagedFile.empty())
            sandbox->record.notices.push_back(m_mended.front());
    TRY(recoverFiles());
    for (const auto& sandbox : std::vector(m_sandboxes)) {
        Record& record = sandbox->record;
        if (record.state == State::Starting && record.started == 0 &&
            !m_services.workspaces.open(record.id)) {
            remove(sandbox, History::Erase);
        } else if (record.state == State::Starting || record.state == State::Running ||
                   record.state == State::Suspended) {
            record.started = std::max(record.started, record.created);
            record.state = State::Interrupted;
            record.ended = text::nowMs();
            record.session.clear();
            sandbox->recorder->record("stop", {{"reason", "interrupted"}, {"exit_code", nullptr}});
            save(*sandbox);
        }
    }
    return {};
}

void Registry::list(const store::SandboxRow& row)
{
    // Even with its details damaged, a sandbox's work can be reviewed and exported.
    const Record bare{.id = row.id,
                      .spec = {.name = row.name, .project = row.project},
                      .state = State::Interrupted,
                      .created = row.created};
    m_sandboxes.push_back(std::make_shared<Sandbox>(m_services, Record::fromRow(row).value_or(bare)));
}

Result<> Registry::adoptStrays()
{
    std::vector<std::string> names;
    for (const auto& id : TRY(m_services.workspaces.list())) {
        if (findById(id) || TRY(store::wasRemoved(m_services.store.reader, id)))
            continue;
        auto row = rowForStray(m_services, id);
        if (!row)
            continue;
        if (find(row->name))
            row->name = "recovered-" + id.substr(0, 6);
        list(*row);
        m_services.store.writer->queue(store::saveSandbox(*row));
        names.push_back(text::visible(row->name));
    }
    if (!names.empty())
        m_mended.push_back("These sandboxes were missing from the database, and are listed again with their "
                           "files: " +
                           text::join(names, ", ") +
                           ". Events, grants, denials and trust may be lost; see `paddock grants`.");
    std::ranges::sort(m_sandboxes, {}, [](const SandboxPtr& sandbox) { return sandbox->record.created; });
    return {};
}

Result<> Registry::recoverFiles()
{
    std::vector<std::string> ids;
    ids.reserve(m_sandboxes.size());
    for (const auto& sandbox : m_sandboxes)
        ids.push_back(sandbox->record.id);
    TRY(m_services.workspaces.recover(ids));
    for (const auto& sandbox : m_sandboxes) {
        sandbox->withFiles(
            [](Files& files) -> Result<bool> { return review::recover(*TRY(files.workspace())); },
            [this, sandbox](const Result<bool>& takenBack) {
                if ((takenBack && !*takenBack) || sandbox->removed)
                    return;
                const std::string notice =
                    takenBack
                        ? "An export or another change of files was cut short, and has been taken back whole."
                        : text::visible(takenBack.error().message());
                qWarning("%s: %s", sandbox->name().c_str(), notice.c_str());
                sandbox->record.notices.push_back(notice);
                emit changed(*sandbox);
            });
    }
    return {};
}

Result<SandboxPtr> Registry::find(const std::string& name) const
{
    const auto found = std::ranges::find(m_sandboxes, name, &Sandbox::name);
    if (found == m_sandboxes.end())
        return fail(Error::Code::NotFound,
                    "there is no sandbox \"" + text::visible(name) + "\"; `paddock ls` lists them");
    return *found;
}

SandboxPtr Registry::findById(const std::string& id) const
{
    const auto found = std::ranges::find_if(
        m_sandboxes, [&](const SandboxPtr& sandbox) { return sandbox->record.id == id; });
    return found == m_sandboxes.end() ? nullptr : *found;
}

std::string Registry::chooseName(const std::string& project) const
{
    std::string stem = sys::baseName(project).substr(0, 40);
    std::ranges::replace_if(stem, std::not_fn(fitsInName), '-');
    if (!isValidName(stem))
        stem = "sandbox";
    for (int number = 1;; ++number)
        if (auto name = stem + '-' + std::to_string(number); !find(name))
            return name;
}

Result<SandboxPtr> Registry::add(Spec spec)
{
    if (spec.name.empty())
        spec.name = chooseName(spec.project);
    if (!isValidName(spec.name))
        return fail(
            Error::Code::Invalid,
            "\"" + text::visible(spec.name.substr(0, 80)) +
                "\" cannot be a sandbox's name; "
                "use up to 64 letters, digits, \"-\", \"_\" and \".\", starting with a letter or digit");
    if (find(spec.name))
        return fail(Error::Code::Exists, "there is already a sandbox \"" + spec.name +
                                             "\"; choose another name, or remove that one");
    const auto before = projects().size();
    auto sandbox = std::make_shared<Sandbox>(
        m_services, Record{.id = sys::randomHex(8), .spec = std::move(spec), .created = text::nowMs()});
    m_sandboxes.push_back(sandbox);
    if (projects().size() != before)
        emit projectsChanged();
    return sandbox;
}

void Registry::save(const Sandbox& sandbox)
{
    if (sandbox.removed)
        return;
    m_services.store.writer->queue(store::saveSandbox(rowToStore(sandbox)));
    if (sandbox.record.state == State::Stopped && sandbox.record.spec.keep == Keep::Always)
        if (const auto listed = findById(sandbox.record.id))
            label(listed);
    emit changed(sandbox);
}

void Registry::label(const SandboxPtr& sandbox)
{
    sandbox->strand.start(
        [&services = m_services, row = rowToStore(*sandbox)] { labelWorkspace(services, row); });
}

void Registry::remove(const SandboxPtr& sandbox, History history)
{
    const auto before = projects().size();
    const std::string& id = sandbox->record.id;
    sandbox->removed = true;
    const storage::Archive archive(m_services.places.state);
    if (archive.keepDays() == 0 || sandbox->record.spec.trial)
        history = History::Erase;
    m_services.store.writer->queue(history == History::Keep ? store::markRemoved(id, text::nowMs())
                                                            : store::eraseSandbox(id));
    sandbox->strand.start([files = sandbox->files, unmounted = sandbox->unmounted, history, archive, id,
                           recorder = sandbox->recorder] {
        if (const auto review = files->review(); review && history == History::Keep)
            ignore(archive.saveDiff(id, recorder->mask((*review)->finalPatch().value_or(""))));
        if (unmounted.valid())
            unmounted.wait();
        if (const auto deleted = files->remove(); !deleted)
            qWarning("%s", text::visible(deleted.error().message()).c_str());
    });
    std::erase(m_sandboxes, sandbox);
    emit removed(*sandbox);
    if (projects().size() != before)
        emit projectsChanged();
}

std::vector<std::string> Registry::projects() const
{
    auto paths = m_projects;
    for (const auto& sandbox : m_sandboxes)
        if (std::ranges::count(paths, sandbox->record.spec.project) == 0)
            paths.push_back(sandbox->record.spec.project);
    return paths;
}

void Registry::rememberProject(const std::string& path)
{
    if (std::ranges::count(m_projects, path) > 0)
        return;
    m_projects.push_back(path);
    m_services.store.writer->queue(store::addProject(path));
    emit projectsChanged();
}

Result<> Registry::forgetProject(const std::string& path)
{
    if (std::ranges::any_of(m_sandboxes,
                            [&](const SandboxPtr& sandbox) { return sandbox->record.spec.project == path; }))
        return fail(Error::Code::State, "the project still has sandboxes; remove them first");
    std::erase(m_projects, path);
    m_services.store.writer->queue(store::removeProject(path));
    emit projectsChanged();
    return {};
}

} // namespace paddock::supervisor
