#include "core/files/remotes/order.h"
#include "tests/support/world/expect.h"

namespace paddock::test {
namespace {

Result<remotes::Order> orderWith(const std::string& word)
{
    return remotes::Order::from(std::vector{"want=" + std::string(40, 'a'), word});
}

TEST(Order, TakesOnlyIdsNumbersAndKnownWords)
{
    for (const std::string& word : std::vector<std::string>{
             "have=" + std::string(40, 'b'), "depth=2147483647", "since=17", "relative=true",
             "exclude=release/1.0", "filter=blob:limit=1k", "filter=combine:blob:none+tree:2"})
        EXPECT_TRUE(orderWith(word)) << word;
    for (const std::string& word : std::vector<std::string>{
             "", "want", "want=main", "have=" + std::string(64, 'b'), "shallow=--all", "depth=-1", "depth=1x",
             "depth=", "since=now", "relative=1", "exclude=--all", "exclude=a b", "filter=sparse:oid=stash:a",
             "filter=blob:limit=", "filter=combine:blob:none+x", "upload-pack=blob:none"})
        EXPECT_FALSE(orderWith(word)) << word;
    EXPECT_FALSE(remotes::Order::from({}));
}

} // namespace
} // namespace paddock::test
