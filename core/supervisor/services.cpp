#include "core/supervisor/services.h"

#include "core/boot/locked_files.h"
#include "core/digest/sha256.h"
#include "core/launch/messages.h"
#include "core/sys/files.h"

namespace paddock::supervisor {

Services::Services(const sys::Places& where)
    : places(where), cgroups("paddock-" + digest::sha256(where.state).substr(0, 8) + '-'),
      workspaces(where.state + "/workspaces"), lockedFiles(std::make_shared<boot::HelperLockedFiles>()),
      planner(where, launch::resolverAddress)
{}

Services::~Services()
{
    workers.waitForAll();
}

Result<std::unique_ptr<Services>> Services::open(const sys::Places& places)
{
    // What the runs of an earlier daemon left.
    ignore(sys::removeTree(places.state + "/scratch"));
    auto services = std::make_unique<Services>(places);
    const auto onEvents = [self = services.get()](const std::string& sandbox) {
        self->workers.toMain([self, sandbox] {
            if (self->onEvents)
                self->onEvents(sandbox);
        });
    };
    services->store = TRY(store::Store::open(places.database(), onEvents));
    return services;
}

void Services::flushStore(loop::Task then)
{
    // The task moves on to the main loop, so that what it holds is never destroyed on the writer's thread.
    store.writer->flush([this, task = std::make_shared<loop::Task>(std::move(then))](const Result<>&) {
        workers.toMain(std::move(*task));
    });
}

void Services::commitSynced(store::Change change, loop::Done<> done)
{
    store.writer->commitSynced(std::move(change),
                               [this, done = std::move(done)](const Result<>& saved) mutable {
                                   workers.toMain([done = std::exchange(done, {}), saved] { done(saved); });
                               });
}

std::string Services::newScratch() const
{
    return places.state + "/scratch/" + sys::randomHex(6);
}

} // namespace paddock::supervisor
