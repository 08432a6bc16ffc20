#include "core/isolation/namespaces/instance.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/rootfs/cache_layers.h"

#include <poll.h>

namespace paddock::boot {

Result<std::unique_ptr<Instance>> Instance::start(HelperLink helper, rootfs::Planner& planner,
                                                  const Request& request)
{
    std::unique_ptr<Instance> instance(new Instance);
    instance->m_helper = std::move(helper);
    instance->m_scratch = request.root.scratch;
    TRY(sys::makeFolders(request.root.scratch));
    instance->m_plan = TRY(planner.plan(request.root));
    TRY(instance->launch(request));
    return instance;
}

Result<> Instance::launch(const Request& request)
{
    if (request.cgroups && m_helper.cgroup)
        m_cgroup = cgroup::Cgroup::fromV2(std::move(m_helper.cgroup), {});
    else if (request.cgroups)
        m_cgroup = TRY(request.cgroups->make());
    TRY(m_cgroup.set(request.ceilings));
    const auto entry = TRY(m_cgroup.openEntry());

    auto sockets = TRY(sys::makeSocketPair());
    const wire::Launch message{.mounts = m_plan.mounts,
                               .cgroup = m_cgroup.entry(),
                               .trapRenames = request.trapRenames,
                               .unconfinedNestedNamespaces = request.unconfinedNestedNamespaces,
                               .installsIntoImage = m_plan.installsIntoImage,
                               .belowRunner = request.runnersPids >= 0};
    std::vector<int> fds{sockets.second.get()};
    for (const auto& fd : entry)
        fds.push_back(fd.get());
    if (message.belowRunner)
        fds.push_back(request.runnersPids);
    // If this fails the helper has said why, which is the better error.
    ignore(m_helper.channel.send(message, fds));
    auto reply = TRY(m_helper.receive());
    TRY(reply.as<wire::Started>());
    if (reply.fds.size() != wire::Started::FdCount)
        return fail(Error::Code::Protocol, "paddock-helper sent the wrong descriptors");
    m_fds = std::move(reply.fds);
    m_init = {std::move(sockets.first), wire::replyLimit};
    // Whoever lets go of the mounts last waits for the disk. This way it is a worker, and not init, whose
    // end the user is waiting for.
    m_mounts = sys::openAt(peek(wire::Started::Proc), "1/ns/mnt", O_RDONLY).value_or(sys::UniqueFd());
    return {};
}

Instance::Description Instance::describe() const
{
    return {m_scratch,
            m_plan.mounts,
            *m_plan.home,
            m_cgroup.location(),
            static_cast<bool>(m_plan.keptLease),
            static_cast<bool>(m_plan.cacheStamp)};
}

std::vector<int> Instance::handles() const
{
    std::vector fds{helperFd(), peek(wire::Started::Root)};
    for (const auto* optional : {&m_plan.keptLease, &m_plan.cacheStamp, &m_mounts})
        if (*optional)
            fds.push_back(optional->get());
    return fds;
}

Result<std::unique_ptr<Instance>> Instance::adopt(const Description& description,
                                                  std::vector<sys::UniqueFd> handles)
{
    constexpr std::size_t mostHandles = 5;
    handles.resize(mostHandles);
    auto next = handles.begin();
    std::unique_ptr<Instance> instance(new Instance);
    instance->m_helper.channel = {std::move(*next++), wire::replyLimit};
    instance->m_fds.resize(wire::Started::FdCount);
    instance->m_fds[wire::Started::Root] = std::move(*next++);
    if (description.hasLease)
        instance->m_plan.keptLease = std::move(*next++);
    if (description.hasCacheStamp)
        instance->m_plan.cacheStamp = std::move(*next++);
    instance->m_mounts = std::move(*next);
    instance->m_scratch = description.scratch;
    instance->m_plan.mounts = description.mounts;
    instance->m_plan.home = std::make_shared<rootfs::HomeLayout>(description.home);
    // systemd removes a cgroup once its sandbox has ended.
    if (auto group = cgroup::Cgroup::open(description.cgroup, sys::openFolder))
        instance->m_cgroup = std::move(*group);
    return instance;
}

void Instance::release()
{
    m_released = true;
    m_helper.process.release();
    m_cgroup.release();
}

void Instance::kill() const
{
    ::shutdown(helperFd(), SHUT_WR);
}

Instance::~Instance()
{
    if (m_released)
        return;
    if (helperFd() >= 0) {
        kill();
        // The helper's end closes once it has reaped init, which outlasts every other process.
        while (sys::waitFor(helperFd(), POLLIN, -1) && m_helper.channel.tryReceive()) {
        }
    }
    m_helper.process.wait();
    m_kept.clear();
    m_fds.clear();
    m_mounts.reset();
    m_plan.keptLease.reset();
    rootfs::endUseOfCaches(m_plan.cacheStamp);
    if (!m_scratch.empty())
        ignore(sys::removeTree(m_scratch));
}

} // namespace paddock::boot
