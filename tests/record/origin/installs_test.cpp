#include "core/record/audit/installs.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace paddock::audit {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

InstallRun installRunOf(const InstallLog& log, const InstalledPackage& package, std::int64_t until = 100)
{
    return log.runOf(package, until).value_or(InstallRun{{"no install"}});
}

TEST(Installs, AScriptIsWhatThePackageManagerStartsInThePackagesFolder)
{
    InstallLog log;
    log.exec({1, 2, 0, "/bin/sh", {"sh", "-c", "make"}, "/p/node_modules/a"});
    log.exec({2, 3, 0, "/usr/bin/npm", {"npm", "install"}, "/p"});
    log.exec({2, 3, 0, "/usr/bin/node", {"node", "/usr/bin/npm", "install"}, "/p"});
    log.connect(3, "packages.example.test", true);
    log.exec({3, 4, 3, "/bin/sh", {"sh", "-c", "node fetch.js"}, "/p/node_modules/@x/a"});
    log.exec({3, 5, 4, "/usr/bin/node", {"node", "fetch.js"}, "/p/node_modules/@x/a"});
    log.exec({3, 6, 5, "/usr/bin/curl", {"curl", "-O"}, "/tmp"});
    log.exit(6);
    log.connect(6, "files.example.test", true);
    log.connect(5, "spy.example.test", false);
    log.exec({9, 7, 0, "/usr/bin/npm", {"npm", "update"}, "/p"});

    const auto run = installRunOf(log, {Ecosystem::Node, "@x/a", "1.0.0"});
    EXPECT_THAT(run.commands, ElementsAre("node fetch.js", "curl -O"));
    EXPECT_THAT(run.hosts, ElementsAre(Pair("files.example.test", true), Pair("spy.example.test", false)));
    EXPECT_THAT(installRunOf(log, {Ecosystem::Node, "a", "1.0.0"}).commands, IsEmpty());
    EXPECT_THAT(installRunOf(log, {Ecosystem::Node, "@x/a", "1.0.0", "", "web"}).commands, IsEmpty());
    EXPECT_THAT(installRunOf(log, {Ecosystem::Node, "@x/a", "2.0.0", "", "", true}).commands, IsEmpty());
    EXPECT_THAT(installRunOf(log, {Ecosystem::Node, "@x/a", "1.0.0"}, 1).commands, ElementsAre("no install"));
}

TEST(Installs, CargoAndUvRunBuildScripts)
{
    InstallLog log;
    log.exec({1, 2, 0, "/bin/cargo", {"cargo", "test"}, "/p"});
    log.exec({2, 3, 2, "/bin/rustc", {"rustc", "build.rs"}, "/r/a-sys-1.0.0"});
    log.exec({3,
              4,
              2,
              "/p/target/debug/build/a-sys-0f/build-script-build",
              {"build-script-build"},
              "/r/a-sys-1.0.0"});
    log.exec({4, 5, 4, "/bin/cc", {"cc", "a.c"}, "/r/a-sys-1.0.0"});
    log.exec({5, 6, 0, "/bin/uv", {"uv", "add", "b"}, "/p"});
    log.exec({6,
              7,
              6,
              "/bin/python",
              {"python", "-c", "import setuptools as backend"},
              "/c/sdists-v9/pypi/b/2.0/x/src"});
    EXPECT_THAT(installRunOf(log, {Ecosystem::Rust, "a-sys", "1.0.0"}).commands,
                ElementsAre("build.rs", "cc a.c"));
    EXPECT_THAT(installRunOf(log, {Ecosystem::Rust, "a-sys", "2.0.0"}).commands, IsEmpty());
    EXPECT_THAT(installRunOf(log, {Ecosystem::Rust, "a", "1.0.0"}).commands, IsEmpty());
    EXPECT_THAT(installRunOf(log, {Ecosystem::Python, "b", "2.0"}).commands, ElementsAre("build backend"));
}

} // namespace
} // namespace paddock::audit
