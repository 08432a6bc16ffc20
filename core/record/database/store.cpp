#include "core/record/database/store.h"

#include "core/record/database/repair.h"
#include "core/record/database/schema.h"

namespace paddock::database {

Result<Store> Store::open(const std::string& path, std::function<void(const std::string&)> onEvents)
{
    auto store = [&]() -> Result<Store> {
        std::string damagedFile;
        if (const auto sound = checkForDamage(path); !sound && sound.error().errnum() == Database::damaged)
            damagedFile = TRY(repair(path));
        auto writing = TRY(Database::open(path));
        TRY(writing.checkLasting());
        TRY(migrate(writing));
        auto reading = TRY(Database::open(path));
        TRY(reading.runScript("PRAGMA query_only = ON"));
        return Store{std::move(reading), std::make_unique<Writer>(std::move(writing), std::move(onEvents)),
                     std::move(damagedFile)};
    }();
    if (!store)
        return fail(store.error().during("opening", path));
    return store;
}

} // namespace paddock::database
