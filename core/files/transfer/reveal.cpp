#include "core/files/transfer/reveal.h"

#include "core/base/text/bytes.h"
#include "core/files/git/jobs.h"
#include "core/files/review/baselines.h"
#include "core/files/review/hidden_files.h"
#include "core/files/review/plan.h"
#include "core/files/transfer/deliver.h"
#include "core/files/workspace/revealing.h"

namespace paddock::inbound {
namespace {

Result<> addRevealedRows(review::Trees& trees, tree::Tree& project, const std::string& path,
                         std::vector<review::Row>& rows)
{
    if (trees.isSealed(path))
        return {};
    auto now = TRY(review::Version::in(project, path));
    if (now.hasContent())
        rows.push_back({path, {}, TRY(trees.ancestor(path)), std::move(now)});
    for (const auto& name : TRY(project.names(path)))
        TRY(addRevealedRows(trees, project, sys::joinPath(path, name), rows));
    return {};
}

/// The agent could not see where a secret was cut out, so it may well have written next to it.
Result<> mergeWithAgents(review::Trees& trees, review::Row& row)
{
    auto agents = TRY(trees.current(row.path));
    std::vector<std::string> texts;
    for (const auto* version : {&row.before, &row.after, &agents}) {
        if (!version->isFile() || version->size > review::largestCompared)
            return {};
        if (diff::isBinary(texts.emplace_back(TRY(trees.contents.read(*version)))))
            return {};
    }
    if (TRY(diff::merge(trees.worker, texts[0], texts[1], texts[2])).clean)
        return {};
    if (auto merged = TRY(trees.worker.ask(jobs::MergeClosely{texts[0], texts[1], texts[2]}))) {
        row.after = review::Version::of(agents.mode, std::move(*merged));
        row.before = std::move(agents);
    }
    return {};
}

} // namespace

Result<> reveal(review::Review& review, const review::Access& access, const std::vector<std::string>& paths)
{
    auto& context = review.context();
    if (context.workspace.options.mode == workspace::Mode::Empty)
        return fail(Error::Code::State, "this sandbox was started without the project's files");
    const auto trees = TRY(openForDelivery(context, access));
    TRY(trees->project());
    auto project = TRY(tree::Tree::ofFolder(context.workspace.project, nullptr));
    review::HiddenFiles hiddenFiles(*trees);
    std::vector<review::Row> rows;
    for (const auto& path : paths) {
        if (!tree::isPlainPath(path) || !TRY(project.find(path)).mode)
            return fail(Error::Code::NotFound, "the project has no file " + text::visible(path) +
                                                   "; give its path from the project's top");
        if (trees->isSealed(path))
            return fail(Error::Code::Invalid,
                        text::visible(path) +
                            " belongs to git or to Paddock; for a file of "
                            "git's, name it under `[files] reveal` and start a new sandbox");
        if (!trees->isHidden(path) && !TRY(hiddenFiles.keeps(path)))
            return fail(Error::Code::Invalid, text::visible(path) + " is not hidden from this sandbox");
        TRY(addRevealedRows(*trees, project, path, rows));
    }
    const auto origin = review::originIn(project);
    auto arriving = rows;
    for (auto& row : arriving)
        TRY(mergeWithAgents(*trees, row));
    const auto plan =
        TRY(makePlan(*trees, trees->sandbox, arriving, {.origin = origin, .intoSandbox = true}));
    auto steps = TRY(stepsOf(*trees, plan, "discard the sandbox's version first"));
    auto ledger = context.ledger;
    for (const auto& [path, version] : TRY(baselinesAfter(*trees, origin, rows)))
        ledger.baselines[path] = {TRY(trees->contents.store(version))};
    TRY(deliver(*trees, access, std::move(steps), std::move(ledger)));
    return noteRevealed(context.workspace, paths);
}

} // namespace paddock::inbound
