#include "core/base/sys/places.h"

#include "core/base/sys/files.h"

namespace paddock::sys {

Result<Places> Places::from(const Environment& environment)
{
    if (auto top = valueOf(environment, "PADDOCK_HOME"); !top.empty()) {
        if (!top.starts_with('/'))
            top = joinPath(TRY(realPath(".")), top);
        return Places{joinPath(top, "config"), joinPath(top, "state")};
    }
    const auto folder = [&](const std::string& variable, std::string_view fallback) -> Result<std::string> {
        if (const auto set = valueOf(environment, variable); set.starts_with('/'))
            return joinPath(set, "paddock");
        const auto home = valueOf(environment, "HOME");
        if (!home.starts_with('/'))
            return fail(Error::Code::Invalid,
                        "HOME is not set; set it, or PADDOCK_HOME, to a folder of yours");
        return joinPath(joinPath(home, fallback), "paddock");
    };
    Places places;
    places.config = TRY(folder("XDG_CONFIG_HOME", ".config"));
    places.state = TRY(folder("XDG_STATE_HOME", ".local/state"));
    return places;
}

} // namespace paddock::sys
