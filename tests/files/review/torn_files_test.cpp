#include "core/base/digest/sha256.h"
#include "core/files/tree/delivery.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

namespace paddock::test {
namespace {

/// Takes back the rewrite of a file that was cut short, and that holds `found` by now.
std::string afterRecoveryOf(const std::string& found)
{
    const TempFolder top;
    journal::Blobs blobs(top.path("blobs"));
    const auto stateOf = [&](const std::string& content) {
        return journal::State{S_IFREG | 0644, content.size(), must(blobs.add(content))};
    };
    const journal::Intent intent{"id", {}, {{"file", stateOf("old text"), stateOf("new text")}}};
    must(intent.save(top.path("journal")));
    top.write("journal.torn/" + digest::sha256("file"), "");
    top.write("upper/file", found, 0644);
    top.mkdir("lower");

    journal::Delivery delivery(top.path("journal"), {{top.path("upper"), top.path("lower")}}, blobs,
                               []() -> Result<std::string> { return "earlier"; });
    EXPECT_FALSE(must(delivery.recover()));
    return top.read("upper/file");
}

TEST(TornFiles, AreTakenBackUnlessTheAgentHasWrittenThemSince)
{
    for (const char* torn : {"", "new", "old", "new text"})
        EXPECT_EQ(afterRecoveryOf(torn), "old text") << torn;
    for (const char* work : {"mine", "new text, and more"})
        EXPECT_EQ(afterRecoveryOf(work), work);
}

} // namespace
} // namespace paddock::test
