#include "core/isolation/rootfs/machine_paths.h"
#include "core/isolation/rootfs/settings.h"
#include "core/isolation/rootfs/urls.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <random>
#include <unistd.h>

namespace paddock::rootfs {

using testing::HasSubstr;

TEST(Urls, LoseTheirCredentialsOrAreDropped)
{
    const std::vector<std::pair<std::string, std::optional<std::string>>> cases{
        {"https://a.test/simple", "https://a.test/simple"},
        {"https://me:p@ss@a.test:8443/x", "https://a.test:8443/x"},
        {"sparse+https://token@a.test/", "sparse+https://a.test/"},
        {"https://u:p@a.test/,https://t@b.test/", "https://a.test/,https://b.test/"},
        {"ssh://git@a.test/index", "ssh://git@a.test/index"},
        {"https://a.test/@scope/artifactory-remote-cache", "https://a.test/@scope/artifactory-remote-cache"},
        {"https://me:pa/ss@a.test/", std::nullopt},
        {"https://a.test/simple?key=1", std::nullopt},
        {"https://a.test/Zk3vQ81bLm0pXw7c/me/", std::nullopt},
        {"https://a.test/Zk3vQ81bLm0p/me/", std::nullopt},
        {"https://a.test/wordlikeTOKENwithnodigit/", std::nullopt},
        {"ssh://Zk3vQ81bLm0pXw7c@a.test/index", std::nullopt},
    };
    for (const auto& [given, expected] : cases)
        EXPECT_EQ(withoutCredentials(given), expected) << given;
}

TEST(Settings, KeepOnlyListedKeys)
{
    const test::TempFolder home;
    home.write(".npmrc",
               "; note\r\n@acme:registry=https://a.test/\r\n_auth=SECRET\r\nproxy=http://SECRET\r\n");
    home.write(".config/pip/pip.conf",
               "[global]\nproxy =\n  SECRET\nextra_index_url =\n  https://SECRET@a.test/\n"
               "  https://b.test/?SECRET\n  https://c.test/\n[other]\npassword = SECRET\n");
    home.write(".cargo/config.toml",
               "[registries.own]\nindex = 'https://a.test/'\ntoken = 'SECRET'\n[env]\nA = 'SECRET'\n"
               "[profile.dev]\ndebug = 1\n");
    home.write(".config/uv/uv.toml", "not TOML: SECRET");
    auto files = carriedSettings({.environment = {{"HOME", home.path()}}}, "/store");

    EXPECT_EQ(files[home.path(".npmrc")], "@acme:registry=https://a.test/\r\n");
    EXPECT_EQ(files[home.path(".config/pip/pip.conf")],
              "[global]\nextra_index_url =\n  https://a.test/\n  https://c.test/\n");
    EXPECT_THAT(files[home.path(".cargo/config.toml")],
                testing::AllOf(HasSubstr("https://a.test/"), HasSubstr("debug = 1")));
    for (const auto& [path, content] : files)
        EXPECT_FALSE(content.contains("SECRET")) << path;
}

TEST(Settings, FindPnpmsStoreAsPnpmDoes)
{
    const test::TempFolder home;
    sys::Caller caller{.environment = {{"HOME", home.path()}}};
    const std::string project = home.mkdir("app");
    EXPECT_EQ(pnpmStoreFor(caller, project), home.path(".local/share/pnpm/store"));
    caller.environment["PNPM_HOME"] = "/pnpm";
    EXPECT_EQ(pnpmStoreFor(caller, project), "/pnpm/store");
    home.write(".npmrc", "store-dir = ~/store\n");
    EXPECT_EQ(pnpmStoreFor(caller, project), home.path("store"));
}

TEST(MachinePaths, AgreeWithRealpathAmongRandomLinks)
{
    std::mt19937 random(7);
    const test::TempFolder top;
    const auto somePath = [&] {
        const std::array parts{"a", "b", "x", "y", "z", "..", "."};
        std::string path = random() % 3 == 0 ? top.path("a") : ".";
        for (auto count = 1 + random() % 3; count > 0; --count)
            path.append("/").append(parts[random() % parts.size()]);
        return path;
    };
    for (const char* folder : {"a", "b", "a/a", "a/b", "b/a"})
        for (const char* name : {"/x", "/y", "/z"})
            ASSERT_EQ(::symlink(somePath().c_str(), (top.mkdir(folder) + name).c_str()), 0);

    MachinePaths paths;
    int throughLinks = 0;
    for (int round = 0; round < 2000; ++round) {
        const std::string part = somePath();
        const std::string path = part.starts_with('/') ? part : top.path("b/" + part);
        const auto found = paths.resolve(path);
        EXPECT_EQ(found.exists ? found.path : "", sys::realPath(path).value_or("")) << path;
        throughLinks += found.exists && !found.passed.empty() ? 1 : 0;
    }
    EXPECT_GT(throughLinks, 20);
}

} // namespace paddock::rootfs
