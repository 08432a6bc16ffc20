#include "core/supervisor/sandboxes/services.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/sys/reclaim.h"
#include "core/isolation/namespaces/locked_files.h"
#include "core/isolation/wire/messages.h"
#include "core/setup/homes/logins.h"
#include "core/supervisor/backend/spare.h"
#include "core/supervisor/sandboxes/boot_job.h"

#include <sys/statvfs.h>
#include <unistd.h>

namespace paddock::supervisor {
namespace {

/// A daemon needs a little room to start, and without one nobody could export or remove anything. So some is
/// set aside while there is plenty, and given up when there is none.
void tendReserve(const sys::Places& places)
{
    constexpr std::uint64_t reserveBytes = 4 << 20;
    const std::string path = places.run() + "/reserve";
    struct statvfs disk{};
    if (::statvfs(places.state.c_str(), &disk) < 0)
        return;
    const std::uint64_t room = disk.f_bavail * disk.f_frsize;
    if (room < reserveBytes / 2)
        ::unlink(path.c_str());
    else if (room > reserveBytes * 4)
        if (const auto file = sys::openAt(AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL, 0600))
            ::fallocate(file->get(), 0, 0, reserveBytes);
}

void sweepAfterEarlierRuns(const Services& services)
{
    const std::string scratch = services.places.state + "/scratch";
    if (const auto folder = sys::openFolder(scratch))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (const auto path = sys::joinPath(scratch, entry.name);
                !services.survivors.pathsInUse.contains(path))
                ignore(sys::removeTree(path));
    if (services.survivors.adopted.empty())
        services.planner.sweep();
}

} // namespace

Services::Services(const sys::Places& where)
    : places(where), survivors(backend::Survivors::find(where)),
      cgroups("paddock-" + digest::sha256(where.state).substr(0, 8) + '-', survivors.pathsInUse),
      workspaces(where.state + "/workspaces"), lockedFiles(std::make_shared<boot::HelperLockedFiles>()),
      planner(where, wire::resolverAddress), logins(std::make_shared<homes::Logins>()),
      spare(std::make_unique<backend::Spare>([this] { return startProcesses(*this); }))
{}

Services::~Services()
{
    workers.waitForAll();
    spare.reset();
    // A daemon that fails to start leaves them for the next.
    for (const auto& [id, survivor] : survivors.adopted)
        survivor->release();
    for (const auto& [session, keeper] : survivors.unread)
        keeper->release();
}

Result<std::unique_ptr<Services>> Services::open(const sys::Places& places)
{
    sys::setReclaimer([helper = std::make_shared<boot::HelperLockedFiles>()](int file) {
        return helper->changeOwner(file, ::geteuid(), ::getegid());
    });
    tendReserve(places);
    auto services = std::make_unique<Services>(places);
    sweepAfterEarlierRuns(*services);
    const auto onEvents = [self = services.get()](const std::string& sandbox) {
        self->workers.toMain([self, sandbox] {
            if (self->onEvents)
                self->onEvents(sandbox);
        });
    };
    services->store = TRY(database::Store::open(places.database(), onEvents));
    // Kept for the first start, which then does not wait for it.
    TRY(services->borrowReader());
    return services;
}

Result<std::shared_ptr<database::Database>> Services::borrowReader() const
{
    constexpr std::size_t mostIdleReaders = 2;
    std::unique_ptr<database::Database> reader;
    if (const std::scoped_lock lock(m_readersMutex); !m_idleReaders.empty()) {
        reader = std::move(m_idleReaders.back());
        m_idleReaders.pop_back();
    }
    if (!reader) {
        reader = std::make_unique<database::Database>(TRY(database::Database::open(places.database())));
        TRY(reader->runScript("PRAGMA query_only = ON"));
    }
    return std::shared_ptr<database::Database>(reader.release(), [this](database::Database* returned) {
        std::unique_ptr<database::Database> owned(returned);
        if (const std::scoped_lock lock(m_readersMutex); m_idleReaders.size() < mostIdleReaders)
            m_idleReaders.push_back(std::move(owned));
    });
}

void Services::flushStore(loop::Task then)
{
    // The task moves on to the main loop, so that what it holds is never destroyed on the writer's thread.
    store.writer->flush([this, task = std::make_shared<loop::Task>(std::move(then))](const Result<>&) {
        workers.toMain(std::move(*task));
    });
}

void Services::commitSynced(database::Change change, loop::Done<> done, database::Event event)
{
    store.writer->commitSynced(
        std::move(change),
        [this, done = std::move(done)](const Result<>& saved) mutable {
            workers.toMain([done = std::exchange(done, {}), saved] { done(saved); });
        },
        std::move(event));
}

std::string Services::newScratch() const
{
    return places.state + "/scratch/" + sys::randomHex(6);
}

} // namespace paddock::supervisor
