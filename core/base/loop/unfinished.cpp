#include "core/base/loop/unfinished.h"

#include <list>
#include <mutex>

namespace paddock::loop {
namespace {

struct Marks {
    std::mutex mutex;
    std::list<const char*> all;
};

/// Each mark shares it, since one may outlive the statics.
const std::shared_ptr<Marks>& marks()
{
    static const auto shared = std::make_shared<Marks>();
    return shared;
}

} // namespace

std::shared_ptr<void> markUnfinished(const char* what)
{
    std::unique_lock adding(marks()->mutex);
    const auto at = marks()->all.insert(marks()->all.end(), what);
    adding.unlock();
    return {marks().get(), [shared = marks(), at](void*) {
                const std::scoped_lock lock(shared->mutex);
                shared->all.erase(at);
            }};
}

std::vector<std::string> unfinishedWork()
{
    const std::scoped_lock lock(marks()->mutex);
    return {marks()->all.begin(), marks()->all.end()};
}

} // namespace paddock::loop
