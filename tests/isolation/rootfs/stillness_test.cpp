#include "core/base/sys/files.h"
#include "core/isolation/rootfs/change_watch.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <functional>
#include <unistd.h>

namespace paddock::rootfs {

TEST(ChangeWatch, EndsWithEachKindOfChangeAndNotWithReading)
{
    const test::TempFolder top;
    const std::string file = top.write("etc/tool/settings", "one");
    ASSERT_EQ(::link(file.c_str(), top.path("elsewhere").c_str()), 0);
    const auto changeWatch = ChangeWatch::watch(top.path("etc"), {".", "tool", "tool/settings"});
    ASSERT_TRUE(changeWatch);

    const std::vector<std::function<void()>> changes{
        [&] { test::must(sys::writeFileAt(AT_FDCWD, top.path("elsewhere"), "two")); },
        [&] { ::chmod(file.c_str(), 0600); }, [&] { top.write("etc/tool/new", ""); },
        [&] { ::rename(top.path("etc/tool/new").c_str(), file.c_str()); },
        [&] { ::chmod(top.path("etc/tool").c_str(), 0700); }};
    for (const auto& change : changes) {
        test::must(sys::readFile(file));
        EXPECT_TRUE(changeWatch->hasHeld());
        change();
        EXPECT_FALSE(changeWatch->hasHeld());
    }
    EXPECT_FALSE(ChangeWatch::watch(top.path("etc"), {"missing"}));
}

} // namespace paddock::rootfs
