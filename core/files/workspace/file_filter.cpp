#include "core/files/workspace/file_filter.h"

#include "core/base/sys/files.h"
#include "core/files/git/objects.h"
#include "core/files/secret_scan/finder.h"

#include <algorithm>

namespace paddock::workspace {
namespace {

/// By content, since git may have been told to overlook edits. Git may store other line ends.
bool differsFromIndex(Checkouts& checkouts, const std::string& path, const std::string& file)
{
    auto* checkout = checkouts.around(path);
    if (!checkout)
        return false;
    const auto& entries = checkout->index().entries;
    const auto inside = checkout->inside(path);
    const auto entry = std::ranges::lower_bound(entries, inside, {}, &git::Index::Entry::path);
    if (entry == entries.end() || entry->path != inside)
        return false;
    const auto id = git::hexOf(entry->object);
    auto content = sys::readFile(file).value_or("");
    if (git::blobId(content, id.size()) == id)
        return false;
    return std::erase(content, '\r') == 0 || git::blobId(content, id.size()) != id;
}

} // namespace

FileFilter::FileFilter(std::string ofProject, const Options& options)
    : project(std::move(ofProject)), hiding(project, options), checkouts(project)
{}

Result<FileFilter::Decision> FileFilter::rule(const std::string& path)
{
    const auto file = sys::joinPath(project, path);
    const auto status = sys::statAt(AT_FDCWD, file);
    if (hidesByName(path, status && S_ISDIR(status->st_mode)))
        return Decision{Verdict::Hidden};
    if (!status || !S_ISREG(status->st_mode) || !contentCounts(path))
        return Decision();
    return decideOn(path, TRY(findingInFile(file, path)), file);
}

bool FileFilter::hidesByName(const std::string& path, bool isFolder)
{
    auto verdict = hiding.judge(path, isFolder);
    // A folder of this name holds variables, unless it is a virtual environment.
    if (const auto at = ('/' + path).find("/.env/"); at != std::string::npos &&
                                                     verdict == Hiding::Verdict::Visible && !isFolder &&
                                                     !hiding.isRevealed(path)) {
        const auto folder = path.substr(0, at + 4);
        if (regionOf(folder) == Region::Own && !sys::exists(sys::joinPath(project, folder) + "/bin/activate"))
            verdict = Hiding::Verdict::HiddenUnlessTracked;
    }
    return verdict == Hiding::Verdict::Hidden ||
           (verdict == Hiding::Verdict::HiddenUnlessTracked && !checkouts.tracks(path));
}

bool FileFilter::contentCounts(const std::string& path)
{
    const auto region = regionOf(sys::parentPath(path));
    if (region == Region::Packages)
        return false;
    if (region != Region::Own)
        return hasKeyName(sys::baseName(path)) && !hiding.isRevealed(path);
    const auto kind = fileKindOf(path);
    return kind != FileKind::Opaque && (kind != FileKind::Archive || !checkouts.tracks(path)) &&
           !hiding.isRevealed(path);
}

FileFilter::Verdict FileFilter::verdictOn(const std::string& path, Finding finding)
{
    if (finding == Finding::Nothing || !contentCounts(path))
        return Verdict::Visible;
    if (checkouts.tracks(path))
        return (finding == Finding::Password && !secret_scan::namesVariables(path)) || liesInTests(path)
                   ? Verdict::Visible
                   : Verdict::Suspect;
    if (finding == Finding::KeyInSource)
        return Verdict::Suspect;
    const auto kind = fileKindOf(path);
    return kind == FileKind::ToolSettings || kind == FileKind::Listing ? Verdict::Stripped : Verdict::Hidden;
}

FileFilter::Decision FileFilter::decideOn(const std::string& path, Finding finding, const std::string& file)
{
    const auto verdict = verdictOn(path, finding);
    // A password that was committed is most often a sample. One that the user has typed in since is not.
    if (verdict == Verdict::Visible && finding == Finding::Password && contentCounts(path) &&
        !liesInTests(path) && differsFromIndex(checkouts, path, file))
        return {Verdict::Suspect};
    if (verdict != Verdict::Stripped)
        return {verdict};
    // npm and Yarn would send an empty token.
    const bool byLine = path.ends_with(".npmrc") || path.contains(".yarnrc");
    const auto whole = sys::readFile(file);
    const auto reading = fileKindOf(path) == FileKind::Listing
                             ? secret_scan::Reading::Listing
                             : secret_scan::readingOfSettings(path, whole ? whole->size() : 0);
    auto rest = whole && !whole->contains('\0')
                    ? secret_scan::withoutSecrets(
                          *whole, byLine ? secret_scan::Cut::Line : secret_scan::Cut::Value, reading)
                    : std::nullopt;
    if (!rest || findingIn(path, *rest) != Finding::Nothing)
        return {Verdict::Hidden};
    return {verdict, std::move(*rest)};
}

bool FileFilter::isBareRepository(const std::string& folder)
{
    const auto has = [&](const char* name) { return sys::exists(sys::joinPath(project, folder) + name); };
    return !folder.empty() && has("/HEAD") && has("/objects/.") && has("/refs/.") &&
           regionOf(folder) == Region::Own && !checkouts.tracks(folder);
}

Region FileFilter::regionOf(const std::string& folder)
{
    if (folder.empty())
        return Region::Own;
    if (const auto known = m_regions.find(folder); known != m_regions.end())
        return known->second;
    const auto name = sys::baseName(folder);
    auto region = std::max(regionOf(sys::parentPath(folder)), regionNamed(name));
    if (const auto likely = regionNamedIfUntracked(name); likely > region && !checkouts.tracks(folder))
        region = likely;
    // A file less would ruin the store of another version control system.
    const auto stores = {"/.hg/store", "/.sl/store", "/.svn/pristine", "/.terraform/providers",
                         "/.terraform/modules"};
    if (std::ranges::any_of(stores, [&](const char* store) { return ('/' + folder).ends_with(store); }))
        region = Region::Packages;
    const auto has = [&](std::string_view mark) {
        return sys::exists(sys::joinPath(sys::joinPath(project, folder), mark));
    };
    if (region == Region::Own && std::ranges::any_of(outputMarks, has) && !checkouts.tracks(folder))
        region = Region::Output;
    return m_regions[folder] = region;
}

} // namespace paddock::workspace
