#pragma once

#include "core/base/confined/worker.h"
#include "core/files/review/context.h"
#include "core/files/workspace/hiding.h"
#include "core/files/workspace/ignoring.h"

namespace paddock::review {

/// Whose baselines the sandbox is compared with, where a branch and the checkout have had different exports.
enum class Toward { Checkout, Branch };

/// One operation's view of the sandbox, the baselines and the project. Versions point into it.
class Trees {
public:
    static Result<std::unique_ptr<Trees>> take(Context& context);

    /// What the sandbox has. A FIFO, socket or device counts as nothing.
    Result<Version> current(const std::string& path);
    /// One of branchBaseline() and ancestor(), as `toward` says.
    Result<Version> baseline(const std::string& path);
    Result<Version> branchBaseline(const std::string& path);
    /// Sorted names that the baselines, but not the base, may have in a folder.
    std::vector<std::string> movedNames(const std::string& folder) const;
    /// What the project's file and the sandbox's last had in common.
    Result<Version> ancestor(const std::string& path);

    /// The base without the layers that a blueprint's set-up wrote.
    Result<tree::Tree*> frozen();
    /// Opened when first needed, since a review outlives its project.
    Result<tree::Tree*> project();

    /// By the baseline's rules, so the agent cannot hide a file by ignoring it; and new worktrees and folders
    /// that ignore themselves.
    bool isIgnored(const std::string& path, bool isFolder);
    workspace::Ignoring& ignoring();
    /// The files of `base` that a sandbox wrote, and the worker to read them.
    workspace::Ignoring::Hostile hostileFiles();
    /// The value of a read that only feeds a judgement, such as a flag or an ignore rule. If it failed, an
    /// empty one: then judged() fails, so that no error passes for an answer.
    template <typename T>
    T orEmpty(Result<T> result)
    {
        if (!result && !m_trouble && isTrouble(result.error()))
            m_trouble = result.error();
        return std::move(result).value_or(T());
    }
    Result<> judged();

    /// Whether this folder of the project is the top of one of the user's repositories.
    bool isCheckout(const std::string& folder);
    /// Whether the user's own file at this path was kept from the sandbox.
    bool isHidden(const std::string& path) const;
    /// Whether nothing at this path may ever cross: it is git's or Paddock's.
    bool isSealed(const std::string& path);

    Context& context;
    Toward toward; ///< At first, the destination.
    tree::Tree sandbox;
    tree::Tree base;
    /// Set where `base` is not what lies under `sandbox`: more names in a folder at which the two may differ.
    std::function<Result<std::vector<std::string>>(const std::string& folder)> baseChanges;
    /// May be set with it: true only if the two are the same at this path, and in all beneath it.
    std::function<Result<bool>(const std::string& path)> isKnownSame;
    /// How many of the first layers of `base` a sandbox wrote.
    std::size_t writtenLayers;
    /// By an export's commit, the paths that the checkout's other commits have changed.
    std::map<std::string, std::set<std::string>> pathsSince;
    Contents contents;
    confined::Worker worker;
    const workspace::Hiding hiding;
    const sys::Environment gitVariables; ///< For the user's own git.

    Trees(Context& ofContext, tree::Tree sandboxTree, tree::Tree baseTree);

    Trees(const Trees&) = delete;
    Trees& operator=(const Trees&) = delete;
    /// Drops the contents that were stored and that no ledger came to name.
    ~Trees();

private:
    static bool isTrouble(const Error& error);
    bool liesInNewOutput(std::string folder);

    std::optional<Error> m_trouble;
    std::optional<tree::Tree> m_frozen;
    std::optional<tree::Tree> m_project;
    std::optional<workspace::Ignoring> m_ignoring;
    std::optional<std::string> m_gitFolder;
    std::string m_rulesStamp;
    std::map<std::string, bool> m_checkouts;
    std::map<std::string, bool> m_inNewOutput;
    std::map<std::string, Version> m_ancestors;
};

} // namespace paddock::review
