#include "core/features/record/methods.h"

#include "core/api/types/process_events.h"
#include "core/api/types/usage.h"
#include "core/record/audit/programs.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>
#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using Processes = runner::ListProcesses::Reply;

Result<api::Event> storedEvent(std::string_view body)
{
    return api::Event(api::Any(TRY(text::decodeJson(body))));
}

/// With a `databasePath`, each process comes with its exec event.
Result<api::ProcessList::Reply> describeProcesses(const Processes& processes, const std::string& databasePath,
                                                  const std::string& id)
{
    std::map<int, std::string> programs;
    if (!databasePath.empty()) {
        std::set<int> pids;
        for (const auto& process : processes)
            pids.insert(process.pid);
        auto database = TRY(database::Database::open(databasePath));
        programs = TRY(audit::programsOf(database, id, std::move(pids)));
    }
    api::ProcessList::Reply list;
    for (const auto& process : processes) {
        list.push_back({.pid = process.pid,
                        .ppid = process.parent,
                        .cpuMs = process.cpuTime.count(),
                        .memory = process.memory});
        if (const auto program = programs.find(process.pid); program != programs.end())
            list.back().exec = TRY(storedEvent(program->second));
    }
    return list;
}

Result<> listSandboxProcesses(Context& context, const rpc::CallOf<api::ProcessList>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto path = call->exec ? context.services.places.database() : std::string();
    const auto describe = [&context, call, path, id = sandbox->id()](const Result<Processes>& processes) {
        if (!processes)
            return call.reply({});
        context.services.workers.run(
            std::bind_front(describeProcesses, *processes, path, id),
            [call](const Result<api::ProcessList::Reply>& list) { call.answer(list); });
    };
    if (const supervisor::Run* run = sandbox->liveRun())
        run->runner().call(runner::ListProcesses{}, describe);
    else
        call.reply({});
    return {};
}

Result<> endProcess(Context& context, const rpc::CallOf<api::ProcessEnd>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto seq = call->seq;
    const int number = call->force ? SIGKILL : SIGTERM;
    auto& services = context.services;
    const auto page = TRY(database::readEvents(services.store.reader, sandbox->id(), seq - 1, 1));
    const auto exec = TRY(storedEvent(page.events.empty() ? "{}" : page.events.front())).as<api::ExecEvent>();
    if (!exec || exec->pid <= 0)
        return fail(Error::Code::NotFound,
                    "event " + std::to_string(seq) + " started no program; give the seq of an exec event");
    if (sandbox->state() == supervisor::State::Suspended)
        return fail(Error::Code::State, "the sandbox is paused; resume it first");

    // The time of its start stands for the process that has the pid now, whoever gets it later. That is the
    // one of the event unless the record, read afterwards, has its end.
    const int pid = exec->pid;
    const Error gone(Error::Code::State, "the program has ended already");
    const QPointer run(sandbox->liveRun());
    if (!run)
        return fail(gone);
    const auto check = [path = services.places.database(), id = sandbox->id(), pid, seq]() -> Result<bool> {
        auto database = TRY(database::Database::open(path));
        return audit::hasEndedSince(database, id, pid, seq);
    };
    const auto send = [=, recorder = sandbox->recorder()](std::uint64_t started, const Result<bool>& ended) {
        if (!ended)
            return call.fail(ended.error());
        if (*ended || !run)
            return call.fail(gone);
        run->runner().call(runner::SignalProcess{pid, started, number},
                           [=](const Result<runner::Done>& sent) {
                               if (!sent)
                                   return call.fail(gone);
                               recorder->record(api::SignalEvent{.pid = pid, .exec = seq, .signal = number});
                               call.reply({});
                           });
    };
    run->runner().call(runner::ListProcesses{}, [=, &services](const Result<Processes>& listed) {
        const auto processes = listed.value_or(Processes());
        const auto found = std::ranges::find(processes, pid, &runner::ListProcesses::Process::pid);
        if (found == processes.end())
            return call.fail(gone);
        services.flushStore([&workers = services.workers, check,
                             then = std::bind_front(send, found->started)] { workers.run(check, then); });
    });
    return {};
}

} // namespace

void addProcessMethods(rpc::Router& router, Context& context)
{
    router.add(listSandboxProcesses, context);
    router.add(endProcess, context);
}

} // namespace paddock::features
