#include "core/supervisor/backend/namespaces.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/wire/ask_frames.h"
#include "core/supervisor/backend/live_mounts.h"

#include <unistd.h>

namespace paddock::backend {
namespace {

constexpr int runnerPatienceMs = 30000;
constexpr const char* instanceNote = "instance";

class SharedFolder : public Publisher {
public:
    explicit SharedFolder(std::string path) : m_path(std::move(path)) {}

    Result<> write(const std::string& name, std::string_view bytes, mode_t mode) const override
    {
        const std::string path = sys::joinPath(m_path, name);
        // Not the folder itself, which has gone if the run has.
        if (!sys::exists(m_path))
            return fail(Error::Code::State, "the sandbox has stopped");
        TRY(sys::makeFolders(sys::parentPath(path), 0755));
        return sys::writeFileAt(AT_FDCWD, path, bytes, mode);
    }

    Result<> copy(const std::string& name, const std::string& source) const override
    {
        const std::string path = sys::joinPath(m_path, name);
        if (::link(source.c_str(), path.c_str()) == 0)
            return {};
        return sys::replaceFile(path, TRY(sys::readFile(source)), 0644, sys::Durability::Unsynced);
    }

private:
    std::string m_path;
};

Result<sys::UniqueFd> openAskSocket(const std::string& shared)
{
    const std::string program = shared + "/bin/" + wire::ask::programName;
    TRY(check(::symlink("paddock-init", program.c_str()), "making", program));
    auto listener = TRY(sys::listenUnix(sys::joinPath(shared, wire::ask::socketName)));
    TRY(sys::setNonBlocking(listener.get()));
    return listener;
}

} // namespace

Capabilities Namespaces::abilities()
{
    return {.name = "a sandbox of namespaces",
            .holdsCommands = true,
            .passesDevices = true,
            .nestsNamespaces = true};
}

Result<Namespaces::Processes>
Namespaces::startProcesses(const std::function<Result<boot::HelperLink>()>& startHelper,
                           const std::vector<std::uint16_t>& forbiddenPorts)
{
    // Both programs load at once. If neither can start, the helper has the better reason.
    auto keeper = Keeper::start();
    auto helper = TRY(startHelper());
    // If this fails, the launch says why.
    ignore(helper.channel.send(wire::Prepare{}));
    auto linked = TRY(Keeper::startRunner(TRY(std::move(keeper)), helper.users.get(), forbiddenPorts));
    helper.users.reset();
    return Processes{std::move(helper), std::move(linked)};
}

Namespaces::Namespaces(std::unique_ptr<boot::Instance> instance, Keeper::Linked linked)
    : m_instance(std::move(instance)), m_keeper(std::move(linked.keeper)),
      m_runner(std::move(linked.runner), runner::messageLimit)
{}

Result<std::unique_ptr<Namespaces>> Namespaces::start(Processes processes, rootfs::Planner& planner,
                                                      Request request)
{
    request.boot.runnersPids = processes.runner.pids.get();
    auto instance = TRY(boot::Instance::start(std::move(processes.helper), planner, request.boot));
    std::unique_ptr<Namespaces> started(new Namespaces(std::move(instance), std::move(processes.runner)));
    TRY(started->handOver(request));
    return started;
}

Result<> Namespaces::handOver(const Request& request)
{
    const std::string& scratch = m_instance->scratch();
    runner::Start start{request.limits, m_instance->cgroup().location(), {request.workspace, scratch}};
    for (const auto& step : request.boot.root.extra)
        if (!step.upper.empty())
            start.ownFolders.push_back(step.upper);
    for (const auto& folder : plan().written)
        if (!sys::isWithin(folder, scratch))
            start.sharedFolders.push_back(folder);
    m_renames = TRY(sys::ProcessMutex::makeFile());
    const auto init = m_instance->takeInit();
    const auto ask = TRY(openAskSocket(scratch + "/shared"));
    const auto events =
        TRY(sys::openAt(AT_FDCWD, scratch + "/shared/events.jsonl", O_WRONLY | O_CREAT | O_APPEND, 0644));

    // The daemon keeps only the root, so that nothing but the runner can answer the sandbox.
    Fds given;
    std::vector<int> fds;
    for (std::uint8_t at = 0; at < wire::Started::FdCount; ++at) {
        const auto which = static_cast<wire::Started::Fd>(at);
        fds.push_back(m_instance->peek(which));
        if (which != wire::Started::Root)
            given.push_back(m_instance->take(which));
    }
    fds.insert(fds.end(), {init.fd(), ask.get(), events.get(), m_renames.get()});
    // If this fails, reading says why.
    ignore(m_runner.send(wire::Kind::Runner, runner::encode({1, std::move(start)}), fds));
    return {};
}

Result<> Namespaces::awaitConfinement()
{
    const auto received = m_runner.receive(runnerPatienceMs);
    if (!received)
        return fail(received.error().during("starting paddock-runner"));
    const auto message = TRY(runner::decodeMessage(received->payload));
    const auto* reply = std::get_if<runner::Reply>(&message);
    if (!reply)
        return fail(Error::Code::Protocol, "paddock-runner did not say that it is confined");
    TRY(TRY(codec::decode<Result<runner::Done>>(reply->bytes)));
    return {};
}

Result<std::unique_ptr<Namespaces>> Namespaces::adopt(const std::string& socketPath)
{
    auto linked = TRY(Keeper::adopt(socketPath));
    auto notes = linked.keeper->recallAll<boot::Instance::Description>(instanceNote);
    if (notes.empty() || notes[0].fds.empty())
        return fail(Error::Code::Protocol, "its keeper does not know the sandbox");
    auto& [description, fds] = notes[0];
    auto renames = std::move(fds.back());
    fds.pop_back();
    std::unique_ptr<Namespaces> adopted(
        new Namespaces(TRY(boot::Instance::adopt(description, std::move(fds))), std::move(linked)));
    adopted->m_renames = std::move(renames);
    return adopted;
}

// The keeper goes first, so that the daemon has the last descriptor of the mounts, and knows when they have
// gone.
Namespaces::~Namespaces()
{
    if (!m_released)
        m_instance->kill();
    m_keeper->end();
}

void Namespaces::addPathsInUse(std::set<std::string>& paths) const
{
    paths.insert(m_instance->scratch());
    for (const auto& folder : m_instance->cgroup().location().folders)
        paths.insert(folder.path);
}

std::vector<limits::Kind> Namespaces::approximateLimits() const
{
    return limits::approximateWith(m_instance->cgroup());
}

std::shared_ptr<RunnerLink> Namespaces::connect(loop::Workers& workers, RunnerLink::Listener listener)
{
    return std::make_shared<RunnerLink>(workers, std::move(m_runner), std::move(listener));
}

std::shared_ptr<const Publisher> Namespaces::publisher() const
{
    return std::make_shared<SharedFolder>(m_instance->scratch() + "/shared");
}

Result<std::shared_ptr<GrantedPaths>> Namespaces::grantedPaths(GrantedPaths::Examine examine) const
{
    auto helper = TRY(sys::duplicate(m_instance->helperFd()));
    auto root = TRY(openFiles());
    return std::make_shared<LiveMounts>(std::move(helper), std::move(root), m_instance->scratch(), m_keeper,
                                        std::move(examine));
}

Result<sys::UniqueFd> Namespaces::openFiles() const
{
    return sys::duplicate(m_instance->peek(wire::Started::Root));
}

Result<> Namespaces::outlast(const std::string& socketPath)
{
    auto fds = m_instance->handles();
    fds.push_back(m_renames.get());
    m_keeper->keep(instanceNote, m_instance->describe(), fds);
    return m_keeper->outlast(socketPath, m_instance->helperFd());
}

void Namespaces::release()
{
    m_released = true;
    m_keeper->release();
    m_instance->release();
}

} // namespace paddock::backend
