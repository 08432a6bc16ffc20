#include "core/features/common/methods.h"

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
    if (!sandbox.run || sandbox.run->isEnding())
        return nullptr;
    auto opened =
        sys::openAt(sandbox.run->instance().peek(wire::Started::Proc), name, O_RDONLY | O_DIRECTORY);
    return opened ? std::make_shared<sys::UniqueFd>(std::move(*opened)) : nullptr;
}

/// With a `databasePath`, each process comes with its exec event.
Result<Json> measureProcesses(int proc, const std::string& databasePath, const std::string& id)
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
    Json list = Json::array();
    for (const auto& process : processes) {
        if (process.state == 'Z')
            continue;
        const auto memory = limits::memoryOf(proc, process, false);
        list.push_back({{"pid", process.pid},
                        {"ppid", process.parent},
                        {"cpu_ms", process.ownCpuTime.count() / 1000},
                        {"memory", memory.own + memory.shared}});
        if (const auto program = programs.find(process.pid); program != programs.end())
            list.back()["exec"] = TRY(text::decodeJson(program->second));
    }
    return list;
}

Result<> listSandboxProcesses(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto path = TRY(call.params().flag("exec")) ? context.services.places.database() : std::string();
    const auto proc = openInProc(*sandbox, ".");
    if (!proc) {
        call.reply(Json::array());
        return {};
    }
    context.services.workers.run(
        [proc, path, id = sandbox->record.id] { return measureProcesses(proc->get(), path, id); },
        [call](const Result<Json>& list) { list ? call.reply(*list) : call.fail(list.error()); });
    return {};
}

Result<> endProcess(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto seq = TRY(call.params().integer("seq", 1, 1LL << 53));
    const int number = TRY(call.params().flag("force")) ? SIGKILL : SIGTERM;
    auto& services = context.services;
    const auto page = TRY(database::readEvents(services.store.reader, sandbox->record.id, seq - 1, 1));
    const Json event = TRY(text::decodeJson(page.events.empty() ? "{}" : page.events.front()));
    if (!event.is_object() || event.value("kind", Json()) != "exec" ||
        !event.value("pid", Json()).is_number())
        return fail(Error::Code::NotFound,
                    "event " + std::to_string(seq) + " started no program; give the seq of an exec event");
    if (sandbox->record.state == supervisor::State::Suspended)
        return fail(Error::Code::State, "the sandbox is paused; resume it first");

    // The open folder stands for the process that has the pid now, whoever gets it later. That is the one
    // of the event unless the record, read afterwards, has its end.
    const int pid = event["pid"].get<int>();
    const auto process = openInProc(*sandbox, std::to_string(pid));
    const Error gone(Error::Code::State, "the program has ended already");
    if (!process)
        return fail(gone);
    const auto check = [path = services.places.database(), id = sandbox->record.id, pid,
                        seq]() -> Result<bool> {
        auto database = TRY(database::Database::open(path));
        return audit::hasEndedSince(database, id, pid, seq);
    };
    const auto send = [=, recorder = sandbox->recorder](const Result<bool>& ended) {
        if (!ended)
            return call.fail(ended.error());
        if (*ended)
            return call.fail(gone);
        if (const auto sent = sys::signalPidFd(process->get(), number); !sent)
            return call.fail(sent.error().errnum() == ESRCH ? gone : sent.error());
        recorder->record("signal", {{"pid", pid}, {"exec", seq}, {"signal", number}});
        call.finish({});
    };
    services.flushStore([&workers = services.workers, check, send] { workers.run(check, send); });
    return {};
}

} // namespace

void addProcessMethods(rpc::Router& router, Context& context)
{
    router.add("process.list", "sandbox exec", std::bind_front(listSandboxProcesses, std::ref(context)));
    router.add("process.end", "sandbox seq force", std::bind_front(endProcess, std::ref(context)));
}

} // namespace paddock::features
