#include "core/features/record/methods.h"

#include "core/api/types/events.h"
#include "core/api/types/usage.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/isolation/limits/processes.h"
#include "core/record/audit/programs.h"
#include "core/supervisor/sandboxes/run.h"

#include <csignal>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using SharedProcFd = std::shared_ptr<sys::UniqueFd>;

/// Null unless the sandbox has processes.
SharedProcFd openInProc(const supervisor::Sandbox& sandbox, const std::string& name)
{
    if (!sandbox.liveRun())
        return nullptr;
    auto opened = sandbox.run()->openInProc(name);
    return opened ? std::make_shared<sys::UniqueFd>(std::move(*opened)) : nullptr;
}

Result<api::Event> storedEvent(std::string_view body)
{
    return api::Event(api::Any(TRY(text::decodeJson(body))));
}

/// With a `databasePath`, each process comes with its exec event.
Result<api::ProcessList::Reply> measureProcesses(int proc, const std::string& databasePath,
                                                 const std::string& id)
{
    const auto processes = limits::listProcesses(proc);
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
        if (process.state == 'Z')
            continue;
        const auto memory = limits::memoryOf(proc, process, false);
        list.push_back({.pid = process.pid,
                        .ppid = process.parent,
                        .cpuMs = process.ownCpuTime.count() / 1000,
                        .memory = memory.own + memory.shared});
        if (const auto program = programs.find(process.pid); program != programs.end())
            list.back().exec = TRY(storedEvent(program->second));
    }
    return list;
}

Result<> listSandboxProcesses(Context& context, const rpc::CallOf<api::ProcessList>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto path = call->exec ? context.services.places.database() : std::string();
    const auto proc = openInProc(*sandbox, ".");
    if (!proc) {
        call.reply({});
        return {};
    }
    context.services.workers.run(
        [proc, path, id = sandbox->id()] { return measureProcesses(proc->get(), path, id); },
        [call](const Result<api::ProcessList::Reply>& list) { call.answer(list); });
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

    // The open folder stands for the process that has the pid now, whoever gets it later. That is the one
    // of the event unless the record, read afterwards, has its end.
    const int pid = exec->pid;
    const auto process = openInProc(*sandbox, std::to_string(pid));
    const Error gone(Error::Code::State, "the program has ended already");
    if (!process)
        return fail(gone);
    const auto check = [path = services.places.database(), id = sandbox->id(), pid, seq]() -> Result<bool> {
        auto database = TRY(database::Database::open(path));
        return audit::hasEndedSince(database, id, pid, seq);
    };
    const auto send = [=, recorder = sandbox->recorder()](const Result<bool>& ended) {
        if (!ended)
            return call.fail(ended.error());
        if (*ended)
            return call.fail(gone);
        if (const auto sent = sys::signalPidFd(process->get(), number); !sent)
            return call.fail(sent.error().errnum() == ESRCH ? gone : sent.error());
        recorder->record(api::SignalEvent{.pid = pid, .exec = seq, .signal = number});
        call.reply({});
    };
    services.flushStore([&workers = services.workers, check, send] { workers.run(check, send); });
    return {};
}

} // namespace

void addProcessMethods(rpc::Router& router, Context& context)
{
    router.add(listSandboxProcesses, context);
    router.add(endProcess, context);
}

} // namespace paddock::features
