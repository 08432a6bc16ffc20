#include "core/files/workspace/secret_files.h"

#include "core/files/tree/tree.h"
#include "core/files/workspace/encrypted.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace paddock::workspace {
namespace {

struct ScannedFile {
    const Entry* entry = nullptr;
    Result<Finding> finding;
};

bool isScanned(const Entry& entry)
{
    return S_ISREG(entry.facts.mode) && entry.facts.treatment == Treatment::Copy;
}

bool liesInDotGit(const std::string& path)
{
    return ('/' + path + '/').contains("/.git/");
}

Result<> showAsCiphertext(Survey& survey, FileFilter& fileFilter, const sys::Environment& environment)
{
    if (std::ranges::none_of(survey.repositories, [](const Survey::Repository& repository) {
            return !repository.hasKey && decryptsFiles({repository.own, repository.common});
        }))
        return {};
    std::vector<std::string> paths;
    for (const auto& entry : survey.manifest.entries)
        if (isScanned(entry) && !liesInDotGit(entry.path) && !liesInPackages(entry.path))
            paths.push_back(entry.path);
    std::set<std::string> untracked;
    for (auto& [path, ciphertext] : TRY(ciphertextsOf(fileFilter, paths, environment))) {
        survey.hidden.push_back(
            {.path = path, .shown = ciphertext ? HiddenFile::Shown::Ciphertext : HiddenFile::Shown::Nothing});
        if (ciphertext)
            survey.give(path, std::move(*ciphertext));
        else
            untracked.insert(path);
    }
    survey.drop(untracked);
    return {};
}

Result<> readInParallel(std::vector<ScannedFile>& files, const std::string& project,
                        const std::function<bool()>& goOn)
{
    std::atomic<std::size_t> next = 0;
    const auto readOne = [&] {
        const auto at = next++;
        if (at < files.size())
            files[at].finding =
                findingInFile(Survey::sourceOf(project, *files[at].entry), files[at].entry->path);
        return at < files.size();
    };
    std::vector<std::future<void>> helpers(
        std::min<std::size_t>(files.size() / 64, std::clamp(std::thread::hardware_concurrency(), 1U, 15U)));
    for (auto& helper : helpers)
        helper = std::async(std::launch::async, [&] {
            while (readOne()) {
            }
        });
    while (readOne()) {
        if (!goOn()) {
            next = files.size();
            return fail(Error::Code::Cancelled, "the start was cancelled");
        }
    }
    // A file over which a helper threw must not pass for one with nothing in it.
    for (auto& helper : helpers)
        helper.get();
    return {};
}

/// The files in which something was found, or that could not be read.
Result<std::vector<ScannedFile>> findAll(const Survey& survey, FileFilter& fileFilter,
                                         const std::string& memory, const std::function<bool()>& goOn)
{
    Findings findings(memory + "/findings");
    std::vector<ScannedFile> found;
    std::vector<ScannedFile> unread;
    std::string packages;
    for (const auto& entry : survey.manifest.entries) {
        if (!packages.empty() && tree::isBeneath(entry.path, packages))
            continue;
        if (S_ISDIR(entry.facts.mode) && regionNamed(sys::baseName(entry.path)) == Region::Packages)
            packages = entry.path;
        if (!isScanned(entry) || entry.facts.size == 0)
            continue;
        const auto known = findings.recall(entry);
        if (known && *known != Finding::Nothing)
            found.push_back({&entry, *known});
        else if (!known && fileFilter.contentCounts(entry.path))
            unread.push_back({&entry});
    }
    TRY(readInParallel(unread, fileFilter.project, goOn));
    for (auto& file : unread) {
        if (file.finding)
            findings.note(*file.entry, *file.finding);
        if (!file.finding || *file.finding != Finding::Nothing)
            found.push_back(std::move(file));
    }
    TRY(findings.save());
    return found;
}

} // namespace

Result<> filterSecretFiles(Survey& survey, FileFilter& fileFilter, const sys::Environment& environment,
                           const std::string& memory, const std::function<bool()>& goOn)
{
    TRY(showAsCiphertext(survey, fileFilter, environment));
    std::set<std::string> dropped;
    for (const auto& [entry, finding] : TRY(findAll(survey, fileFilter, memory, goOn))) {
        const auto& path = entry->path;
        if (!finding) {
            if (finding.error().errnum() == EACCES)
                survey.unreadable.push_back(path);
            else if (!tree::isAbsence(finding.error()))
                return fail(finding.error());
            dropped.insert(path);
            continue;
        }
        auto [verdict, content] =
            fileFilter.decideOn(path, *finding, Survey::sourceOf(fileFilter.project, *entry));
        if (verdict == FileFilter::Verdict::Suspect) {
            survey.suspects.push_back(path);
        } else if (verdict != FileFilter::Verdict::Visible && liesInDotGit(path)) {
            survey.keptFromGit.push_back(*dropped.insert(path).first);
        } else if (verdict == FileFilter::Verdict::Hidden) {
            survey.hidden.push_back({*dropped.insert(path).first});
        } else if (verdict == FileFilter::Verdict::Stripped) {
            survey.hidden.push_back({.path = path, .shown = HiddenFile::Shown::Stripped});
            survey.give(path, std::move(content));
        }
    }
    survey.drop(dropped);
    std::ranges::sort(survey.hidden, {}, &HiddenFile::path);
    std::ranges::sort(survey.suspects);
    return {};
}

} // namespace paddock::workspace
