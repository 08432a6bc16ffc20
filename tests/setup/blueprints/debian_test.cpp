#include "tests/setup/blueprints/blueprint_test.h"

namespace paddock::test {
namespace {

using Debian = BlueprintTest;

/// A package that needs a new user, and files that belong to it.
constexpr const char* makeRepository = R"sh(set -e; cd; mkdir -p apt pkg/DEBIAN pkg/usr/bin; chmod -R 755 pkg
printf 'Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: Test <t@example.test>\nDescription: Greets\n' > pkg/DEBIAN/control
printf '#!/bin/sh\nset -e\nuseradd --system greeter\ninstall -d -o greeter -g greeter /var/lib/greeter\n' > pkg/DEBIAN/postinst
printf '#!/bin/sh\necho greetings\n' > pkg/usr/bin/greeter
chmod 755 pkg/DEBIAN/postinst pkg/usr/bin/greeter
dpkg-deb --build pkg apt/greeter.deb
{ cat pkg/DEBIAN/control; echo "Filename: ./greeter.deb"; echo "Size: $(stat -c %s apt/greeter.deb)"
  echo "SHA256: $(sha256sum < apt/greeter.deb | cut -c-64)"; } > apt/Packages)sh";

TEST_F(Debian, AnImageFromARegistryIsPinnedAndSetUpInstallsPackages)
{
    const auto settings =
        home.write("registry.yml", "version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\n"
                                   "http: {addr: '127.0.0.1:5000'}\n"
                                   "storage: {filesystem: {rootdirectory: " +
                                       home.mkdir("registry") + "}}\n");
    std::optional<Running> registry(
        std::in_place, Words{PADDOCK_TOOLS_FOLDER "/docker-registry", "serve", settings}, environment, "/");
    const Outcome made = outside(makeRepository);
    ASSERT_EQ(made.status, 0) << made;
    const Running mirror({"/usr/bin/python3", "-m", "http.server", "-b", publicAddress, "80"}, environment,
                         home.path("apt"));
    ASSERT_TRUE(eventually(
        [&] { return outside("curl -sf 127.0.0.1:5000/v2/ && curl -sf docs.example.test").status == 0; }));
    const auto push = [&](const std::string& layer) {
        const auto digest = python("print(layout(" + layer + ", path='" + home.path("image") + "')[0])");
        const Outcome pushed = outside(
            "skopeo copy --dest-tls-verify=false oci:$HOME/image docker://127.0.0.1:5000/test/debian:12");
        EXPECT_EQ(pushed.status, 0) << pushed;
        return digest;
    };
    const auto debian = push("open('" PADDOCK_TOOLS_FOLDER "/debian.tar', 'rb').read()");

    trust(R"([blueprints.ci]
image = "docker://127.0.0.1:5000/test/debian:12"
setup_network.allow = ["docs.example.test"]
setup = ["echo 'deb [trusted=yes] http://docs.example.test ./' > /etc/apt/sources.list",
         "apt-get update", "apt-get install -y greeter"]
[blueprints.pinned]
image = "127.0.0.1:5000/test/debian:12@sha256:)" +
          std::string(64, '0') + '"');
    const std::string script =
        "greeter; id -un greeter; id -un; test -d /var/lib/greeter && ! apt-get remove -y greeter >&2";
    const std::string expected = "greetings\ngreeter\n" + outside("id -un").out;
    EXPECT_EQ(outputIn("ci", script, {"--name", "one"}), expected);
    EXPECT_EQ(listed("one")["image_digest"], debian);
    EXPECT_THAT(refusalOf("pinned"), HasSubstr("skopeo failed"));

    // The tag moves on and the registry goes, and the blueprint stays what it was.
    const auto tiny = push("busybox()");
    EXPECT_EQ(outputIn("ci", script), expected);
    trust("[blueprints.pinned]\nimage = '127.0.0.1:5000/test/debian:12@" + tiny + "'");
    EXPECT_EQ(outputIn("pinned", "ls /usr/bin/busybox"), "/usr/bin/busybox\n");
    registry.reset();
    EXPECT_EQ(outputIn("pinned", "echo $FROM_IMAGE"), "yes\n");
}

} // namespace
} // namespace paddock::test
