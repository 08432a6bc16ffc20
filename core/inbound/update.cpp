#include "core/inbound/update.h"

#include "core/git/command.h"
#include "core/inbound/deliver.h"
#include "core/inbound/project_scan.h"
#include "core/resources/resources.h"
#include "core/review/baselines.h"
#include "core/review/commits.h"
#include "core/text/bytes.h"

namespace paddock::inbound {
namespace {

using review::Version;

/// The baseline of a path whose project file `now` has just come in. If the path has gone to a branch
/// that the user has not merged, it is both: neither is left to review.
Result<review::Baseline> baselineWith(review::Look& look, const std::string& path, const Version& now)
{
    auto& contents = look.contents;
    const auto state = TRY(contents.store(now));
    const auto older = TRY(look.ancestor(path));
    const auto exported = TRY(look.baseline(path));
    if (TRY(contents.same(older, exported)) || !older.isFile() || !exported.isFile() || !now.isFile() ||
        std::max({older.size, exported.size, now.size}) > review::largestCompared)
        return review::Baseline{state};
    const auto olderText = TRY(contents.read(older));
    const auto nowText = TRY(contents.read(now));
    const auto merged = TRY(diff::merge(olderText, nowText, TRY(contents.read(exported))));
    if (!merged.clean || merged.content.empty())
        return review::Baseline{state};
    auto both = TRY(contents.store(Version::of(exported.mode, merged.content)));
    return review::Baseline{std::move(both), state};
}

Result<review::Ledger> ledgerAfterUpdate(review::Look& look, tree::Tree& project,
                                         const std::vector<review::Row>& rows)
{
    auto ledger = look.context.ledger;
    for (auto& [path, baseline] : ledger.baselines)
        if (baseline.ancestor && TRY(look.ancestor(path)).blob == baseline.state.blob &&
            !baseline.state.blob.empty() && baseline.state.blob != baseline.ancestor->blob)
            baseline.ancestor.reset();
    for (const auto& [path, version] : TRY(baselinesAfter(look, review::originIn(project), rows)))
        ledger.baselines[path] = TRY(baselineWith(look, path, version));
    return ledger;
}

/// Packs the commits that the sandbox lacks, and puts the pack among its objects.
Result<> deliverPack(review::Look& look, const review::Access& access, const git::Command& git,
                     const std::string& gitFolder, const std::string& revisions)
{
    const auto scratch = look.context.file("pack");
    TRY(sys::removeTree(scratch));
    TRY(TRY(git.storingIn(scratch)).run({"pack-objects", "-q", "--revs", scratch + "/pack/pack"}, revisions));

    auto packs = TRY(tree::Tree::ofFolder(scratch, nullptr));
    const auto folder = gitFolder + "/objects/pack";
    journal::Steps steps;
    if (!TRY(look.sandbox.find(folder)).mode)
        steps.push_back({folder, {}, {S_IFDIR | 0755}});
    for (const auto& name : TRY(packs.names("pack"))) {
        auto state = TRY(look.contents.store(TRY(Version::in(packs, "pack/" + name))));
        if (!TRY(look.sandbox.find(folder + '/' + name)).mode)
            steps.push_back({folder + '/' + name, {}, std::move(state)});
    }
    TRY(sys::removeTree(scratch));
    return deliver(look, access, std::move(steps));
}

/// Returns the commit that the checkout in the sandbox now has, or "" if it is no repository there.
Result<std::string> bringCommits(review::Look& look, const review::Access& access,
                                 const std::string& checkout, const std::vector<std::string>& hidden,
                                 const sys::Environment& environment)
{
    const auto gitFolder = look.ignoring().gitFolderOf(checkout);
    if (gitFolder.empty())
        return std::string();
    const auto git =
        TRY(git::Command::in(sys::joinPath(look.context.workspace.project, checkout), environment));
    const auto last = review::startCommit(look, checkout);
    auto head = git.commitOf("HEAD");
    if (head.empty() || head == last)
        return head;
    if (!access.run)
        return fail(Error::Code::State, "the sandbox is not running");

    TRY(deliverPack(look, access, git, gitFolder,
                    head + '\n' + (git.commitOf(last).empty() ? "" : '^' + last + '\n')));
    std::vector<std::string> argv{
        "sh", "-c", std::string(resources::get("scripts/take-commits.sh")), "paddock-update", checkout,
        head, last};
    for (const auto& path : hidden)
        if (tree::isBeneath(path, checkout) && argv.size() < 1000)
            argv.push_back(path.substr(checkout.empty() ? 0 : checkout.size() + 1));
    TRY(access.run(argv));
    return head;
}

} // namespace

Result<Updated> update(review::Review& review, const review::Access& access, const UpdateRequest& request)
{
    constexpr std::string_view advice = "choose which side to keep";
    auto& context = review.context();
    if (context.workspace.options.mode == workspace::Mode::Empty)
        return fail(Error::Code::State, "this sandbox was started without the project's files");
    const auto look = TRY(review::Look::take(context));
    TRY(look->project());
    // No LockedFiles: what the user has made unreadable stays out, as it did at the start.
    auto project = TRY(tree::Tree::ofFolder(context.workspace.project, nullptr));
    auto found = TRY(scanProject(*look, project));
    const auto rows = TRY(rowsOf(*look, found.scan));
    const auto plan = TRY(makePlan(
        *look, look->sandbox, rows,
        {.origin = review::originIn(project), .intoSandbox = true, .resolutions = request.resolutions}));
    TRY(refuseConflicts(*look, plan, advice));

    Updated outcome{.merged = plan.merged, .notes = std::move(found.scan.notes)};
    for (const auto& [path, write] : plan.writes)
        if (write.before.hasContent() || write.after.hasContent())
            outcome.updated.push_back(path);
    if (request.dryRun)
        return outcome;

    TRY(keepOverridden(*look, plan));

    // Files first. If the baselines then fail to follow, the user's edits only show as changes that the
    // project already has, and the next update or export settles them.
    auto steps = TRY(stepsOf(*look, plan, advice));
    auto ledger = TRY(ledgerAfterUpdate(*look, project, rows));
    TRY(deliver(*look, access, std::move(steps)));
    for (const auto& checkout : found.checkouts) {
        const auto head = bringCommits(*look, access, checkout, found.hidden, request.environment);
        outcome.commitsWait = outcome.commitsWait || (!head && !access.run);
        if (!head)
            outcome.notes.push_back("The files are up to date, but the commits of " +
                                    (checkout.empty() ? "the project" : text::visible(checkout)) +
                                    " are not: " + head.error().message());
        else if (!head->empty())
            ledger.heads[checkout] = *head;
        if (head && checkout.empty())
            outcome.commit = *head;
    }
    TRY(context.commit(std::move(ledger)));
    return outcome;
}

} // namespace paddock::inbound
