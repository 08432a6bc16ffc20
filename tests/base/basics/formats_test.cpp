#include "core/base/text/jsonc.h"
#include "core/base/text/proc.h"
#include "core/base/text/urls.h"

#include <gmock/gmock.h>

namespace paddock::text {

TEST(UrlCredentials, AreTakenOutOfAnyText)
{
    for (const auto& [given, expected] : std::vector<std::pair<std::string, std::string>>{
             {"https://me:pw@a.test/x", "https://a.test/x"},
             {"baseurl=https://token@a.test\r\n", "baseurl=https://a.test\r\n"},
             {"https://git@a.test/", "https://a.test/"},
             {"https://me:it's\"mine@a.test/", "https://a.test/"},
             {R"(Proxy "http://me:it's@a.test:3128";)", R"(Proxy "http://a.test:3128";)"},
             {R"("http://me:a\"b@a.test")", R"("http://a.test")"},
             {R"('http://me:it'\''s@a.test')", "'http://a.test'"},
             {"git+ssh://me:pw@a.test/x", "git+ssh://me@a.test/x"},
         })
        EXPECT_EQ(withoutUrlCredentials(given), expected);
}

TEST(UrlCredentials, NothingElseIsTouched)
{
    for (const char* harmless :
         {"ssh://me@a.test:22/x", "https://a.test/@scope/name", "https://a.test me@a.test", "me@a.test:x.git",
          R"({"site":"https://a.test:8443","mail":"me@a.test"})", R"(<a href="http://a.test">me@a.test</a>)"})
        EXPECT_EQ(withoutUrlCredentials(harmless), harmless);
}

TEST(StrictJson, LosesCommentsAndTrailingCommasAndKeepsEveryOtherByteInPlace)
{
    EXPECT_EQ(asStrictJson("[1, /* a\n] */ ] // b\r2"), "[1      \n     ]     \r2");
    EXPECT_EQ(asStrictJson(R"({"a": "\" // ,]",})"), R"({"a": "\" // ,]" })");
    EXPECT_EQ(asStrictJson("{} /* never closed"), "{} /* never closed");
}

TEST(ProcStatus, AProcessCannotNameItselfALine)
{
    const std::string status = "Name:\tx\\nPPid:\t7\nPPid:\t12\nNSpid:\t340\t5\nFDSize:\t6x\n";
    EXPECT_THAT(statusNumbers(status, "PPid"), testing::ElementsAre(12));
    EXPECT_THAT(statusNumbers(status, "NSpid"), testing::ElementsAre(340, 5));
    EXPECT_THAT(statusNumbers(status, "FDSize"), testing::IsEmpty());
    EXPECT_THAT(statusNumbers(status, "Pid"), testing::IsEmpty());
}

} // namespace paddock::text
