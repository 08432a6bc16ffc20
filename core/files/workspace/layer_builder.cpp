#include "core/files/workspace/layer_builder.h"

#include "core/files/git/config.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/tree.h"
#include "core/files/workspace/file_kinds.h"
#include "core/files/workspace/ignoring.h"
#include "core/files/workspace/index_refresh.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <future>
#include <mutex>
#include <ranges>
#include <set>
#include <thread>
#include <unistd.h>

namespace paddock::workspace {
namespace {

std::array<timespec, 2> timesFor(std::int64_t mtime)
{
    const auto rest = ((mtime % 1'000'000'000) + 1'000'000'000) % 1'000'000'000;
    return {timespec{0, UTIME_OMIT}, timespec{(mtime - rest) / 1'000'000'000, rest}};
}

void noteCopy(Facts& facts, const struct stat& status)
{
    facts.copySize = status.st_size;
    facts.copyInode = status.st_ino;
    facts.copyCtime = tree::nanoseconds(status.st_ctim);
}

class LayerBuilder {
public:
    LayerBuilder(const LayerOrder& order, Survey& survey)
        : m_order(order), m_survey(survey), m_entries(survey.manifest.entries)
    {}

    Result<> run(const OnProgress& onProgress)
    {
        TRY(sys::makeFolders(m_order.tree, 0755));
        m_tree = TRY(sys::openFolder(m_order.tree));
        const auto deleted = plan();
        chooseLinkedFolders();
        chooseCopiesInLinked();
        for (const auto& entry : m_entries)
            if (S_ISDIR(entry.facts.mode) && entry.facts.inDelta)
                TRY(check(::mkdirat(m_tree.get(), entry.path.c_str(), 0700), "making", entry.path));
        for (const auto& path : deleted)
            TRY(tree::makeWhiteout(m_tree.get(), path));
        TRY(copyAll(onProgress));
        for (const auto& checkout : m_survey.checkouts)
            TRY(placeIndex(checkout));

        // Last, since a folder may be read-only, and filling it changes its time.
        for (auto& [path, facts, source] : std::views::reverse(m_entries)) {
            if (S_ISDIR(facts.mode) && facts.inDelta) {
                TRY(check(::fchmodat(m_tree.get(), path.c_str(), (facts.mode & 07777) | 0500, 0), "copying",
                          path));
                TRY(check(::utimensat(m_tree.get(), path.c_str(), timesFor(facts.mtime).data(), 0), "copying",
                          path));
            }
            facts.inDelta = facts.inDelta && m_order.delta;
        }
        return {};
    }

private:
    /// Marks what this layer holds as `inDelta`, and returns the paths that need a whiteout.
    std::vector<std::string> plan()
    {
        std::vector<std::string> deleted;
        std::set<std::string> folders;
        const auto needParents = [&](const std::string& path) {
            for (auto parent = sys::parentPath(path); !parent.empty() && folders.insert(parent).second;)
                parent = sys::parentPath(parent);
        };
        if (m_order.delta) {
            const auto& old = m_order.earlier->full.entries;
            auto then = old.begin();
            const auto dropUpTo = [&](const Entry* now) {
                for (; then != old.end() && (!now || tree::PathOrder()(then->path, now->path)); ++then) {
                    const auto parentPath = sys::parentPath(then->path);
                    const auto* parent = m_survey.manifest.find(parentPath);
                    if (parentPath.empty() || (parent && S_ISDIR(parent->facts.mode)))
                        needParents(deleted.emplace_back(then->path));
                }
            };
            for (auto& entry : m_entries) {
                dropUpTo(&entry);
                const auto* same = then != old.end() && then->path == entry.path ? &(then++)->facts : nullptr;
                // An index describes the copies, so it is made anew with every layer.
                if (same && stillHolds(*same, entry.facts) && entry.facts.treatment != Treatment::GitIndex) {
                    if (!S_ISDIR(same->mode))
                        entry.facts = *same;
                } else {
                    entry.facts.inDelta = true;
                    needParents(entry.path);
                }
            }
            dropUpTo(nullptr);
        }
        for (auto& entry : m_entries) {
            const bool isFolder = S_ISDIR(entry.facts.mode);
            entry.facts.inDelta |= !m_order.delta || (isFolder && folders.contains(entry.path));
            if (entry.facts.inDelta && !isFolder && entry.facts.treatment != Treatment::GitIndex)
                m_work.push_back(&entry);
        }
        return deleted;
    }

    void chooseLinkedFolders()
    {
        auto& linked = m_survey.manifest.linkedFolders;
        if (m_order.delta)
            linked = m_order.earlier->full.linkedFolders;
        std::vector<std::uint64_t> bytesBefore{0};
        for (const auto& entry : m_entries)
            bytesBefore.push_back(bytesBefore.back() + (S_ISREG(entry.facts.mode) ? entry.facts.size : 0));
        if (m_entries.size() <= linkedFolderFiles && bytesBefore.back() <= linkedFolderBytes)
            return;

        Ignoring ignoring(m_order.project, gitVariablesOf(m_order.project, m_order.home),
                          [&](const std::string& path) { return m_survey.read(m_order.project, path); });
        for (auto entry = m_entries.begin(); entry != m_entries.end();) {
            const auto end = std::partition_point(entry + 1, m_entries.end(), [&](const Entry& other) {
                return tree::isBeneath(other.path, entry->path);
            });
            const auto bytes = bytesBefore[end - m_entries.begin()] - bytesBefore[entry - m_entries.begin()];
            const bool large =
                static_cast<std::uint64_t>(end - entry) > linkedFolderFiles || bytes > linkedFolderBytes;
            if (!large || !S_ISDIR(entry->facts.mode) || sys::baseName(entry->path) == ".git") {
                entry = end;
            } else if (ignoring.isIgnored(entry->path, true)) {
                if (linksPay(entry, end) && std::ranges::find(linked, entry->path) == linked.end())
                    linked.push_back(entry->path);
                entry = end;
            } else {
                ++entry;
            }
        }
    }

    bool liesInLinked(const Entry& entry) const
    {
        return std::ranges::any_of(m_survey.manifest.linkedFolders, [&](const std::string& folder) {
            return tree::isBeneath(entry.path, folder);
        });
    }

    void chooseCopiesInLinked()
    {
        std::vector<const Entry*> small;
        for (const Entry* entry : m_work)
            if (entry->facts.size <= largestCopiedInLinked && liesInLinked(*entry) &&
                !liesInPackages(entry->path) && fileKindOf(entry->path) != FileKind::Opaque)
                small.push_back(entry);
        // Settings go first, since one that gains a secret would show it.
        std::ranges::stable_sort(small, {}, [](const Entry* entry) { return entry->facts.size; });
        std::ranges::stable_partition(
            small, [](const Entry* entry) { return fileKindOf(entry->path) >= FileKind::Key; });
        small.resize(std::min(small.size(), mostCopiedInLinked));
        m_copiedInLinked.insert(small.begin(), small.end());
    }

    bool linksPay(std::vector<Entry>::iterator first, std::vector<Entry>::iterator end) const
    {
        const auto sample = std::find_if(
            first, end, [](const Entry& entry) { return S_ISREG(entry.facts.mode) && entry.facts.size; });
        if (sample == end)
            return false;
        const auto file = sys::openAt(AT_FDCWD, Survey::sourceOf(m_order.project, *sample),
                                      O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        const auto device = [](int fd) {
            const auto status = sys::statAt(fd);
            return status ? status->st_dev : 0;
        };
        return file && device(file->get()) == device(m_tree.get()) &&
               !tree::canShareBlocks(file->get(), m_tree.get());
    }

    Result<> copyAll(const OnProgress& onProgress)
    {
        // Runs of neighbours, so that threads seldom wait for the same folder's lock.
        constexpr std::size_t run = 128;
        std::atomic<std::size_t> next = 0;
        const auto work = [&]() -> Result<> {
            for (std::size_t start = 0; (start = next.fetch_add(run)) < m_work.size();) {
                for (auto at = start; at < std::min(start + run, m_work.size()) && !m_stop; ++at) {
                    if (const auto placed = place(*m_work[at]); !placed && !m_stop.exchange(true))
                        return fail(placed.error().during("copying", m_work[at]->path));
                    ++m_files;
                    m_bytes += m_work[at]->facts.size;
                }
            }
            return {};
        };
        const auto threads = std::min<std::size_t>(
            m_work.size() / run + 1, std::clamp(std::thread::hardware_concurrency() * 2, 2U, 16U));
        std::vector<std::future<Result<>>> workers;
        workers.reserve(threads);
        while (workers.size() < threads)
            workers.push_back(std::async(std::launch::async, work));

        Result<> outcome;
        const auto report = [&] {
            if (onProgress && !onProgress({m_files, m_bytes}) && !m_stop.exchange(true))
                outcome = fail(Error::Code::Cancelled, "the start was cancelled");
        };
        if (threads > 1)
            report();
        for (auto& worker : workers) {
            while (worker.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
                report();
            if (auto result = worker.get(); !result)
                outcome = std::move(result);
        }
        return outcome;
    }

    Result<> place(Entry& entry)
    {
        auto& facts = entry.facts;
        const auto source = Survey::sourceOf(m_order.project, entry);
        const char* path = entry.path.c_str();
        if (S_ISLNK(facts.mode)) {
            const auto target = sys::readLinkAt(AT_FDCWD, source);
            if (!target)
                return leaveOut(entry, target.error());
            TRY(check(::symlinkat(target->c_str(), m_tree.get(), path), "linking"));
            TRY(check(::utimensat(m_tree.get(), path, timesFor(facts.mtime).data(), AT_SYMLINK_NOFOLLOW),
                      "dating"));
        } else if (!linkFromProject(entry, source) && !linkFromEarlier(entry)) {
            return copy(entry, source);
        }
        noteCopy(facts, TRY(sys::statAt(m_tree.get(), entry.path)));
        return {};
    }

    bool linkFromProject(Entry& entry, const std::string& source)
    {
        const bool wanted =
            entry.facts.treatment == Treatment::GitObject ||
            ((entry.facts.treatment == Treatment::Copy || entry.facts.treatment == Treatment::GitFile) &&
             liesInLinked(entry) && !m_copiedInLinked.contains(&entry));
        if (!wanted || ::linkat(AT_FDCWD, source.c_str(), m_tree.get(), entry.path.c_str(), 0) < 0)
            return false;
        entry.facts.copy = Facts::Copy::Linked;
        return true;
    }

    /// Layers never change, so they can share files among themselves.
    bool linkFromEarlier(const Entry& entry)
    {
        const auto* then = m_order.earlier ? m_order.earlier->merged.find(entry.path) : nullptr;
        if (!then || then->facts.copy != Facts::Copy::Private || !stillHolds(then->facts, entry.facts))
            return false;
        const auto& layer = then->facts.inDelta ? m_order.earlier->deltaTree : m_order.earlier->fullTree;
        return ::linkat(AT_FDCWD, sys::joinPath(layer, entry.path).c_str(), m_tree.get(), entry.path.c_str(),
                        0) == 0;
    }

    Result<> copy(Entry& entry, const std::string& source)
    {
        if (entry.facts.treatment == Treatment::Given)
            return write(entry, [&](int to) { return sys::writeAll(to, m_survey.given.at(entry.path)); });
        const auto from = sys::openAt(AT_FDCWD, source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        if (!from)
            return leaveOut(entry, from.error());
        const auto treatment = entry.facts.treatment;
        if (treatment == Treatment::GitConfig || treatment == Treatment::StandaloneConfig) {
            const auto settings = git::readConfig(source);
            if (!settings)
                return leaveOut(entry, settings.error());
            const bool hasKey = std::ranges::any_of(m_survey.repositories, [&](const auto& repository) {
                return repository.hasKey && repository.path == sys::parentPath(entry.path);
            });
            const auto config =
                git::configForSandbox(*settings, {treatment == Treatment::StandaloneConfig, hasKey});
            return write(entry, [&](int to) { return sys::writeAll(to, config); });
        }
        if (treatment == Treatment::GitLog) {
            const auto log = text::withoutUrlCredentials(TRY(sys::readAll(from->get(), 1 << 30)));
            return write(entry, [&](int to) { return sys::writeAll(to, log); });
        }
        return write(entry, [&](int to) { return tree::copyContent(from->get(), to, &m_stop); });
    }

    Result<> write(Entry& entry, const std::function<Result<>(int)>& fill)
    {
        const auto to = TRY(sys::openAt(m_tree.get(), entry.path, O_WRONLY | O_CREAT | O_EXCL, 0600));
        TRY(fill(to.get()));
        TRY(check(::fchmod(to.get(), (entry.facts.mode & 0777) | 0400), "setting the mode"));
        TRY(check(::futimens(to.get(), timesFor(entry.facts.mtime).data()), "dating"));
        noteCopy(entry.facts, TRY(sys::statAt(to.get())));
        return {};
    }

    Result<> leaveOut(Entry& entry, const Error& error)
    {
        if (error.errnum() == EMFILE || error.errnum() == ENFILE || error.errnum() == ENOMEM)
            return fail(error);
        entry.facts.copy = tree::isAbsence(error) ? Facts::Copy::Vanished : Facts::Copy::Unreadable;
        entry.facts.racy = entry.facts.racy || tree::isAbsence(error);
        // An older copy must not show through.
        return m_order.delta ? tree::makeWhiteout(m_tree.get(), entry.path) : Result<>();
    }

    Result<> placeIndex(const Survey::Checkout& checkout)
    {
        const auto* found = m_survey.manifest.find(checkout.gitFolder + "/index");
        if (!found || found->facts.treatment != Treatment::GitIndex || found->facts.copyInode != 0)
            return {};
        auto& entry = m_entries[found - m_entries.data()];
        const auto source = Survey::sourceOf(m_order.project, entry);
        const auto bytes = sys::readFile(source, 1 << 30);
        if (!bytes)
            return leaveOut(entry, bytes.error());
        // It keeps its mtime, by which git knows which entries it cannot trust.
        auto index = git::Index::parse(*bytes, sys::parentPath(source));
        if (index)
            refreshIndex(*index, checkout.top, m_survey);
        return write(entry, [&](int to) { return sys::writeAll(to, index ? index->serialise() : *bytes); });
    }

    const LayerOrder& m_order;
    Survey& m_survey;
    std::vector<Entry>& m_entries;
    sys::UniqueFd m_tree;
    std::vector<Entry*> m_work;
    std::set<const Entry*> m_copiedInLinked;
    std::atomic<bool> m_stop = false;
    std::atomic<std::uint64_t> m_files = 0;
    std::atomic<std::uint64_t> m_bytes = 0;
};

} // namespace

Result<> buildLayer(const LayerOrder& order, Survey& survey, const OnProgress& onProgress)
{
    return LayerBuilder(order, survey).run(onProgress);
}

} // namespace paddock::workspace
