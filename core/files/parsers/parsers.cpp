#include "core/files/parsers/parsers.h"

namespace paddock::parsers {

confined::Handlers fileHandlers()
{
    using confined::handler;
    return {handler(compare),       handler(scanPatches), handler(merge),       handler(mergeClosely),
            handler(encodeBinary),  handler(without),     handler(takesBack),   handler(hasSameEdits),
            handler(packageScript), handler(matchRules),  handler(ignoresAll),  handler(firstCommit),
            handler(listIndex),     handler(listCommits), handler(namesRemote), handler(readPiece),
            handler(listPaths),     handler(readGitFiles)};
}

} // namespace paddock::parsers
