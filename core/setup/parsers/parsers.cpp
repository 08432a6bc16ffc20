#include "core/setup/parsers/parsers.h"

namespace paddock::parsers {

confined::Handlers settingsHandlers()
{
    using confined::handler;
    return {handler(syncSettings), handler(findRefused),  handler(takeLogin),
            handler(putLogin),     handler(overlayLogin), handler(isJsonObject)};
}

} // namespace paddock::parsers
