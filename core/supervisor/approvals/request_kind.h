#pragma once

#include "core/base/loop/token.h"
#include "core/supervisor/approvals/grants.h"
#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

/// What follows `paddock-ask KIND`. All of it is hostile.
struct Asked {
    std::vector<std::string> words; ///< Never empty, and without NUL bytes.
    std::string folder;             ///< The asker's working folder in the sandbox, for relative paths.
};

/// A question for the user, or if `alreadyAllowed` is not empty, a sentence for the agent in its place.
struct Described {
    approvals::Question question;
    std::string alreadyAllowed;
};

/// What a feature does for one kind of request. Every member runs on the main loop, and may be left empty.
/// The sandbox has a run when one is called, but may have lost it by the time of a later `done`.
struct RequestKind {
    api::RequestKind name{};

    /// Checks and describes what an agent asks for. An error goes to the agent, and the user is not asked.
    /// The kind, the reason and the process are filled in afterwards. Without it, agents cannot ask.
    std::function<void(const SandboxPtr&, const Asked&, loop::Done<Described>)> describe;
    /// An agent that asks does the thing itself afterwards, so its question leaves a yes for once unspent.
    bool asksAhead = false;

    /// Puts a yes into effect in one run, and returns a text for the agent. It is called once for each grant
    /// and run: on the answer, in each running sandbox that the grant covers, and as each later run begins.
    /// If it fails on the answer, the grant is dropped, and user and agent get the error.
    std::function<void(const SandboxPtr&, const approvals::Grant&, loop::Done<std::string>)> apply;
    /// The user's answer does not wait for `apply`.
    bool appliesSlowly = false;

    /// An applied grant was revoked or has expired. Not called for "once", nor when the run ends. Whoever
    /// revoked
    /// it waits briefly for the token.
    std::function<void(const SandboxPtr&, const approvals::Grant&, const loop::Token&)> revoke;

    /// Whether a grant of this kind answers a question. The default is equal `target` and `data`.
    std::function<bool(const approvals::Grant&, const approvals::Question&)> covers;

    /// Sentences that tell the agent what the policy lets it do. Grants are listed for it already.
    std::function<std::vector<std::string>(const Sandbox&)> abilities;
};

} // namespace paddock::supervisor
