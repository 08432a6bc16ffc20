#include "core/files/workspace/stray_objects.h"
#include "core/files/secret_scan/scan_cache.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/git_audit.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::workspace {

// CBOR, since paths and tables are bytes. Other keys than these make the memory unreadable, which is safe.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GitWalk, premise, packs, tips, reached, named)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GitAudit, fingerprint, walk, dropped, withheldRefs, dropsLogs, tables,
                                   stashed, readable)

namespace {

using Audits = std::map<std::string, GitAudit>;

Audits loadAudits(const std::string& file)
{
    try {
        return nlohmann::json::from_cbor(sys::readFile(file, 1 << 30).value_or("")).get<Audits>();
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

GitSubject subjectOf(const Survey& survey, const Survey::Repository& repository)
{
    GitSubject subject{repository};
    const auto worktrees = repository.path + "/worktrees";
    for (const auto& checkout : survey.checkouts)
        if (checkout.gitFolder == repository.path || sys::parentPath(checkout.gitFolder) == worktrees)
            subject.tops.insert(checkout.gitFolder == repository.path ? subject.tops.begin()
                                                                      : subject.tops.end(),
                                checkout.top);
    for (const auto& file : survey.hidden) {
        // It belongs to the innermost checkout around it.
        const std::string* top = nullptr;
        for (const auto& checkout : survey.checkouts)
            if (tree::isBeneath(file.path, checkout.top) && (!top || checkout.top.size() > top->size()))
                top = &checkout.top;
        if (top && std::ranges::count(subject.tops, *top) > 0)
            subject.hidden.emplace(file.path.substr(top->empty() ? 0 : top->size() + 1), file);
    }
    for (const auto& entry : survey.beneath(repository.path)) {
        const auto inside = entry.path.substr(repository.path.size() + 1);
        if (S_ISREG(entry.facts.mode) && !inside.starts_with("modules/"))
            subject.files.emplace_back(inside, &entry);
    }
    return subject;
}

/// Empty if a file is too new for its stat data to vouch for it.
std::string fingerprintOf(const GitSubject& subject, const std::string& project)
{
    digest::Sha256 hash;
    hash.add(secret_scan::rulesMark);
    hash.add(subject.start);
    bool racy = false;
    const auto add = [&](std::uint64_t size, std::uint64_t inode, std::int64_t ctime) {
        hash.add(std::to_string(size) + ' ' + std::to_string(inode) + ' ' + std::to_string(ctime) + '\0');
    };
    for (const auto& [inside, entry] : subject.files) {
        hash.add(inside);
        // An object's name says it all, and linking it changes its ctime.
        if (const auto& facts = entry->facts; facts.treatment != Treatment::GitObject) {
            add(facts.size, facts.inode, facts.ctime);
            racy = racy || facts.racy;
        }
    }
    const auto now = tree::fileClock();
    for (const auto& [inside, file] : subject.hidden) {
        hash.add(file.path);
        if (const auto status = sys::statAt(AT_FDCWD, sys::joinPath(project, file.path))) {
            const auto node = tree::Node::of(*status);
            add(node.size, node.inode, node.ctime);
            racy = racy || tree::isRacy(node.ctime, now);
        }
    }
    return racy ? "" : hash.finish();
}

/// A fresh clone has nothing that could stay out, and with no hidden file nothing to report.
bool needsAudit(const GitSubject& subject, const Survey& survey, const std::string& project)
{
    const auto isOfInterest = [](const auto& file) {
        return !looseIdOf(file.first).empty() || file.first.starts_with("reftable/") ||
               file.first.ends_with("refs/stash");
    };
    const auto hasObjects = [](const auto& file) {
        return file.second->facts.treatment == Treatment::GitObject;
    };
    return std::ranges::any_of(subject.files, isOfInterest) ||
           (std::ranges::any_of(subject.files, hasObjects) &&
            (!subject.hidden.empty() ||
             survey.read(project, subject.repository.path + "/packed-refs").contains(" refs/stash\n")));
}

/// A line that starts with "^" belongs to the one before.
std::string packedRefsWithout(std::string_view packed, const std::set<std::string>& refs)
{
    std::string rest;
    bool keeps = true;
    for (const auto& line : text::split(packed, '\n')) {
        keeps = line.starts_with('^') ? keeps : !refs.contains(line.substr(line.find(' ') + 1));
        if (keeps)
            rest += line + '\n';
    }
    return rest;
}

bool isWithheld(std::string_view inside, const GitAudit& audit)
{
    if (audit.dropped.contains(std::string(inside)))
        return true;
    if (inside.starts_with("worktrees/"))
        inside.remove_prefix(inside.find('/', 10) + 1);
    if (inside.starts_with("reftable/"))
        return !audit.tables.empty();
    if (inside.starts_with("logs/"))
        return audit.withheldRefs.contains(std::string(inside.substr(5))) ||
               (audit.dropsLogs && inside != "logs/refs/stash");
    return audit.withheldRefs.contains(std::string(inside)) || (audit.dropsLogs && isKeepsake(inside));
}

void applyAudit(const GitAudit& audit, const GitSubject& subject, Survey& survey, const std::string& project)
{
    const auto& path = subject.repository.path;
    std::set<std::string> dropped;
    for (const auto& [inside, entry] : subject.files)
        if (isWithheld(inside, audit))
            dropped.insert(entry->path);
    survey.drop(dropped);
    if (const auto file = path + "/packed-refs"; !audit.withheldRefs.empty() && survey.manifest.find(file))
        survey.give(file, packedRefsWithout(survey.read(project, file), audit.withheldRefs));
    for (const auto& [inside, content] : audit.tables)
        survey.give(sys::joinPath(path, inside), content);
    survey.stashed.insert(audit.stashed.begin(), audit.stashed.end());
    survey.readableFromGit.insert(audit.readable.begin(), audit.readable.end());
}

/// What is left when git cannot say which objects the history needs.
GitAudit withoutLooseObjects(const GitSubject& subject)
{
    GitAudit audit{.withheldRefs = {"refs/stash"}, .dropsLogs = true};
    for (const auto& [inside, entry] : subject.files)
        if (!looseIdOf(inside).empty())
            audit.dropped.insert(inside);
    return audit;
}

} // namespace

Result<> auditRepositories(Survey& survey, FileFilter& fileFilter, const Options& options,
                           const std::string& memory)
{
    const auto file = memory + "/repositories";
    auto before = loadAudits(file);
    Audits audits;
    bool changed = false;
    for (const auto& repository : survey.repositories) {
        auto subject = subjectOf(survey, repository);
        subject.start = repository.path == ".git" ? options.from : "";
        if (!needsAudit(subject, survey, fileFilter.project) ||
            fileFilter.hiding.revealsInGit(repository.path + "/objects/*"))
            continue;
        auto& audit = audits[repository.path] = std::move(before[repository.path]);
        if (auto fingerprint = fingerprintOf(subject, fileFilter.project);
            fingerprint.empty() || fingerprint != audit.fingerprint) {
            auto made =
                auditRepository(subject, audit.walk, fileFilter, options.environment, memory + "/scratch");
            TRY(sys::removeTree(memory + "/scratch"));
            if (!made && (made.error().errnum() != 0 || made.error().code() == Error::Code::Cancelled))
                return fail(made.error());
            if (made)
                made->fingerprint = std::move(fingerprint);
            else
                survey.notices.push_back(
                    "The stash and loose objects of " + text::visible(repository.path) +
                    " stay out, since git could not tell what they hold; `git fsck` may help: " +
                    made.error().message());
            audit = made ? std::move(*made) : withoutLooseObjects(subject);
            changed = true;
        }
        applyAudit(audit, subject, survey, fileFilter.project);
    }
    if (!changed)
        return {};
    std::string bytes;
    nlohmann::json::to_cbor(audits, bytes);
    return sys::replaceFile(file, bytes, 0600, sys::Durability::Unsynced);
}

} // namespace paddock::workspace
