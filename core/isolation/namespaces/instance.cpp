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
                               .installsIntoImage = m_plan.installsIntoImage};
    std::vector<int> fds{sockets.second.get()};
    for (const auto& fd : entry)
        fds.push_back(fd.get());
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

void Instance::kill() const
{
    ::shutdown(helperFd(), SHUT_WR);
}

Instance::~Instance()
{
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
