#include "core/files/review/branch_plan.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/files/review/branches.h"

namespace paddock::branch {

BranchPlan::BranchPlan(review::Trees& trees, std::string name, sys::Environment environment, Use use)
    : m_trees(trees), m_name(std::move(name)), m_environment(std::move(environment)), m_use(use)
{
    // So that a partial clone fetches nothing.
    if (use == Use::Look)
        m_environment["GIT_ALLOW_PROTOCOL"] = "none";
}

BranchPlan::~BranchPlan()
{
    ignore(sys::removeTree(m_trees.context.file("probe")));
}

Result<> BranchPlan::findBase()
{
    const auto users = TRY(git::Command::in(m_trees.context.workspace.project, m_environment));
    TRY(sys::removeTree(m_trees.context.file("probe")));
    const auto probe = TRY(users.storingIn(m_trees.context.file("probe/objects")));
    m_git = m_use == Use::Look ? probe : users;
    m_bases.emplace(TRY(Bases::of(m_trees, m_name, *m_git, probe)));
    base = TRY(m_bases->usual());
    return {};
}

Result<> BranchPlan::merge(const review::Resolutions& resolutions)
{
    plan = TRY(makePlan(m_trees, *committed, rows,
                        {.origin = review::originIn(m_trees.sandbox),
                         .place = base.isNew ? "" : "the branch " + text::visible(m_name),
                         .resolutions = resolutions}));
    return {};
}

// Merging the rows into the commit's files is what leaves the user's uncommitted edits behind.
Result<> BranchPlan::tryOn(const Base& onto, const std::vector<review::Row>& chosen)
{
    base = onto;
    drafts.emplace(m_trees, m_name, m_environment, m_use == Use::Export ? Filters::Run : Filters::Skip);
    TRY(drafts->begin(*m_git, base, chosen));
    committed.emplace(TRY(tree::Tree::ofFolder(drafts->folder(), nullptr)));
    rows = TRY(drafts->asCheckedOut(chosen));
    return merge({});
}

Result<> BranchPlan::make(const std::vector<review::Row>& chosen, const review::Resolutions& resolutions)
{
    // The base is chosen without the user's choices, which are about the conflicts that it has.
    const auto usual = base;
    TRY(tryOn(usual, chosen));
    if (const auto conflicts = plan.conflicts.size()) {
        if (const auto wider = TRY(m_bases->wider(usual, pathsOf(chosen)))) {
            TRY(tryOn(*wider, chosen));
            if (plan.conflicts.size() >= conflicts)
                TRY(tryOn(usual, chosen));
        }
    }
    return plan.conflicts.empty() || resolutions.empty() ? Result<>() : merge(resolutions);
}

Result<std::set<std::string>> conflictsOnBranch(review::Trees& trees, std::vector<review::Row> rows)
{
    std::erase_if(rows, [](const review::Row& row) {
        return row.ignored || (!row.before.hasContent() && !row.after.hasContent());
    });
    if (rows.empty())
        return std::set<std::string>();
    auto& context = trees.context;
    const auto& ledger = context.ledger;
    const auto git = TRY(git::Command::in(context.workspace.project, ledger.gitEnvironment));
    digest::Sha256 hash;
    hash.add(std::to_string(context.generation));
    hash.add(TRY(git.run({"for-each-ref", "refs/heads", "refs/remotes"})));
    for (const auto& row : rows)
        hash.add(TRY(versionOf(trees, row)));
    if (auto key = hash.finish(); key != context.branchConflictsKey) {
        BranchPlan onto(trees, ledger.destination, ledger.gitEnvironment, BranchPlan::Use::Look);
        TRY(onto.findBase());
        // Otherwise the branch is lost, and an export makes it again from all the work.
        if (onto.base.hasEarlierWork)
            TRY(onto.make(rows, {}));
        context.branchConflicts.clear();
        for (const auto& conflict : onto.plan.conflicts)
            context.branchConflicts.insert(conflict.path);
        context.branchConflictsKey = std::move(key);
    }
    return context.branchConflicts;
}

bool hasOpenBranch(review::Trees& trees)
{
    const auto& ledger = trees.context.ledger;
    const auto name = review::currentBranch(ledger);
    if (name.empty())
        return false;
    BranchPlan onto(trees, name, ledger.gitEnvironment, BranchPlan::Use::Look);
    return onto.findBase() && onto.isOpen().value_or(false);
}

} // namespace paddock::branch
