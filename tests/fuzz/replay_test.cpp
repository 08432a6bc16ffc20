#include "core/base/sys/files.h"
#include "tests/fuzz/targets/targets.h"

#include <filesystem>
#include <gtest/gtest.h>

namespace paddock::fuzz {

TEST(Corpus, HoldsEveryTargetsInvariants)
{
    for (const auto& [name, target] : allTargets()) {
        int understood = 0;
        for (const auto& file : std::filesystem::directory_iterator(PADDOCK_CORPUS "/" + name)) {
            const std::string bytes = sys::readFile(file.path()).value();
            SCOPED_TRACE(file.path());
            EXPECT_NO_THROW(understood += target(bytes) ? 1 : 0);
            for (std::size_t cut = 0; cut < bytes.size(); cut += 1 + bytes.size() / 16)
                EXPECT_NO_THROW(target(bytes.substr(0, cut))) << "cut at " << cut;
        }
        EXPECT_GT(understood, 0) << "no seed of " << name << " gets past its parser";
    }
}

} // namespace paddock::fuzz
