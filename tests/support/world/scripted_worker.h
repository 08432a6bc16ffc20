#pragma once

#include "tests/support/world/temp_folder.h"
#include "tests/support/world/world.h"

namespace paddock::test {

/// A folder of programs in which a script stands in the worker's place, and counts its starts.
struct ScriptedWorker {
    void replaceWorker(const std::string& script) const
    {
        programs.write("starts", "");
        programs.write("paddock-worker", "#!/bin/sh\necho >>" + programs.path("starts") + '\n' + script,
                       0755);
    }
    void breakWorker() const { replaceWorker("kill -KILL $$"); }
    void mendWorker() const { replaceWorker("exec " + program("paddock-worker")); }
    std::size_t starts() const { return programs.read("starts").size(); }

    TempFolder programs;
};

} // namespace paddock::test
