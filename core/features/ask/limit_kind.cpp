#include "core/base/text/words.h"
#include "core/features/ask/kinds.h"
#include "core/supervisor/sandboxes/per_run.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"

#include <array>
#include <fmt/format.h>
#include <limits>

namespace paddock::ask {
namespace {

using limits::Limits;
using supervisor::Sandbox;
using supervisor::SandboxPtr;

enum class Kind { Memory, Cpus, Processes, Disk, Time, Tokens };
constexpr std::array raisable{Kind::Memory, Kind::Cpus, Kind::Processes,
                              Kind::Disk,   Kind::Time, Kind::Tokens};

constexpr auto namesOf(Kind /*kind*/)
{
    return std::array{"memory", "cpus", "processes", "disk", "time", "tokens"};
}

std::string_view nameOf(Kind kind)
{
    return namesOf(kind).at(static_cast<std::size_t>(kind));
}

constexpr double unlimited = std::numeric_limits<double>::max();

double amountOf(const Limits& limits, Kind kind)
{
    switch (kind) {
    case Kind::Memory:
        return static_cast<double>(limits.memory);
    case Kind::Cpus:
        return limits.cpus;
    case Kind::Processes:
        return static_cast<double>(limits.processes);
    case Kind::Disk:
        return static_cast<double>(limits.disk);
    case Kind::Tokens:
        return limits.tokens ? static_cast<double>(*limits.tokens) : unlimited;
    case Kind::Time:
        break;
    }
    return limits.time ? static_cast<double>(limits.time->count()) : unlimited;
}

Limits withAmount(Limits limits, Kind kind, double amount)
{
    if (kind == Kind::Cpus)
        limits.cpus = amount;
    else if (kind == Kind::Time && amount == unlimited)
        limits.time.reset();
    else if (kind == Kind::Time)
        limits.time = std::chrono::milliseconds(static_cast<std::int64_t>(amount));
    else if (kind == Kind::Tokens)
        limits.tokens =
            amount == unlimited ? std::nullopt : std::optional(static_cast<std::uint64_t>(amount));
    else if (kind == Kind::Memory)
        limits.memory = static_cast<std::uint64_t>(amount);
    else if (kind == Kind::Disk)
        limits.disk = static_cast<std::uint64_t>(amount);
    else
        limits.processes = static_cast<std::uint64_t>(amount);
    return limits;
}

std::string showAmount(Kind kind, double amount)
{
    if (kind == Kind::Memory || kind == Kind::Disk)
        return text::showSize(static_cast<std::uint64_t>(amount));
    if (amount == unlimited)
        return "no limit";
    if (kind == Kind::Time)
        return fmt::format("{:g} minutes", amount / 60'000);
    return fmt::format("{}", amount);
}

struct Raise {
    Kind kind{};
    double amount = 0;
};

/// Reads "memory=8G".
Result<Raise> parseRaise(const std::string& target)
{
    const auto equals = target.find('=');
    for (const Kind kind : raisable) {
        if (equals == std::string::npos || target.substr(0, equals) != nameOf(kind))
            continue;
        supervisor::Spec change;
        change.limits[target.substr(0, equals)] = target.substr(equals + 1);
        const auto options = TRY(supervisor::optionsLayer(change));
        return Raise{kind, amountOf(supervisor::withPolicy({}, change, policy::merge({options})), kind)};
    }
    return fail(Error::Code::Invalid,
                "name a limit and an amount, as in `limit memory 8G`; the limits are memory, "
                "cpus, processes, disk, time and tokens");
}

Result<supervisor::Described> describeRaise(const Sandbox& sandbox, const supervisor::Asked& asked)
{
    supervisor::Described described;
    approvals::Question& question = described.question;
    question.target = text::join(asked.words, "=");
    const Raise raise = TRY(parseRaise(question.target));
    const double now = amountOf(sandbox.stored().limits, raise.kind);
    if (raise.amount <= now)
        described.alreadyAllowed = fmt::format("The limit on {} is high enough already: {}.",
                                               nameOf(raise.kind), showAmount(raise.kind, now));
    question.verb = "raise a limit to";
    question.risk = raise.kind == Kind::Time ? "The sandbox can go on for longer without you."
                    : raise.kind == Kind::Tokens
                        ? "More tokens may cost you money."
                        : "That leaves less for your other programs, and can slow this machine.";
    question.details = {{"Now", showAmount(raise.kind, now)},
                        {"Asked for", showAmount(raise.kind, raise.amount)}};
    question.scopes = {api::Scope::Run, api::Scope::Project};
    return described;
}

/// The raises in force in one run.
class Raises {
public:
    Raises(supervisor::Services& services, Sandbox& sandbox)
        : m_services(services), m_sandbox(sandbox),
          m_state(std::make_shared<State>(sandbox.run()->notes().recall<State>(note).value_or(State())))
    {}

    void add(const approvals::Grant& grant, const loop::Done<std::string>& done)
    {
        const auto raise = parseRaise(grant.target);
        if (!raise)
            return done(fail(raise.error()));
        noticeUsersChange(raise->kind);
        m_state->granted[grant.id] = *raise;
        // The note has a raise from before it takes effect until its end is stored.
        m_state->set[raise->kind] = wanted(raise->kind);
        m_sandbox.run()->notes().keep(note, *m_state);
        update(raise->kind, [state = m_state, id = grant.id, kind = raise->kind, done](const Result<>& set) {
            if (set)
                return done(fmt::format("The limit on {} is now {}.", nameOf(kind),
                                        showAmount(kind, state->set[kind])));
            state->granted.erase(id);
            done(fail(set.error()));
        });
    }

    void remove(const approvals::Grant& grant, const loop::Token& pending)
    {
        const auto removed = m_state->granted.extract(grant.id);
        if (!removed)
            return;
        noticeUsersChange(removed.mapped().kind);
        update(removed.mapped().kind,
               [&services = m_services, &sandbox = m_sandbox, state = m_state,
                notes = m_sandbox.run()->backend().notes(), pending](const Result<>& set) {
                   services.flushStore([state, notes] { notes->keep(note, *state); });
                   if (!set && sandbox.run())
                       sandbox.run()->tell("the limit stays raised for this run: " + set.error().message());
               });
    }

private:
    static constexpr const char* note = "raises";
    struct State {
        std::map<std::string, Raise> granted;
        std::map<Kind, double> own;
        std::map<Kind, double> set;
    };

    /// A limit that was not set here is the user's own: the one to go back to, and the end of earlier raises.
    void noticeUsersChange(Kind kind)
    {
        const double now = amountOf(m_sandbox.stored().limits, kind);
        if (m_state->set.contains(kind) && m_state->set[kind] == now)
            return;
        m_state->own[kind] = now;
        std::erase_if(m_state->granted, [&](const auto& granted) { return granted.second.kind == kind; });
    }

    double wanted(Kind kind)
    {
        double amount = m_state->own[kind];
        for (const auto& [id, raise] : m_state->granted)
            if (raise.kind == kind)
                amount = std::max(amount, raise.amount);
        return amount;
    }

    void update(Kind kind, const loop::Done<>& done)
    {
        const double amount = wanted(kind);
        const double before = amountOf(m_sandbox.stored().limits, kind);
        m_state->set[kind] = amount;
        m_sandbox.setLimits(withAmount(m_sandbox.stored().limits, kind, amount), {},
                            [state = m_state, kind, before, done](const Result<>& set) {
                                if (!set)
                                    state->set[kind] = before;
                                done(set);
                            });
    }

    supervisor::Services& m_services;
    Sandbox& m_sandbox;
    std::shared_ptr<State> m_state;
};

std::vector<std::string> limitAbilities(const Sandbox& sandbox)
{
    std::vector<std::string> parts;
    parts.reserve(std::size(raisable));
    for (const Kind kind : raisable)
        parts.push_back(
            fmt::format("{}: {}", nameOf(kind), showAmount(kind, amountOf(sandbox.stored().limits, kind))));
    return {"Limits: " + text::join(parts, ", ") + '.'};
}

} // namespace

supervisor::RequestKind limitKind(supervisor::Services& services)
{
    const auto raisesOf =
        [&services, runs = std::make_shared<supervisor::PerRun<Raises>>()](Sandbox& sandbox) -> Raises& {
        Raises* found = runs->find(sandbox.run());
        return found ? *found : runs->add(*sandbox.run(), std::make_unique<Raises>(services, sandbox));
    };
    return {.name = api::RequestKind::Limit,
            .describe =
                [](const SandboxPtr& sandbox, const supervisor::Asked& asked,
                   const loop::Done<supervisor::Described>& done) { done(describeRaise(*sandbox, asked)); },
            .apply = [raisesOf](const SandboxPtr& sandbox, const approvals::Grant& grant,
                                const loop::Done<std::string>& done) { raisesOf(*sandbox).add(grant, done); },
            .revoke = [raisesOf](const SandboxPtr& sandbox, const approvals::Grant& grant,
                                 const loop::Token& pending) { raisesOf(*sandbox).remove(grant, pending); },
            .abilities = limitAbilities};
}

} // namespace paddock::ask
