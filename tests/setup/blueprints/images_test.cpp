#include "tests/setup/blueprints/blueprint_test.h"
#include "tests/support/cli/mock_server.h"

#include <unistd.h>

namespace paddock::test {
namespace {

using Images = BlueprintTest;

constexpr const char* onLayout = "[blueprints.ci]\nimage = 'oci:./image'\n";

TEST_F(Images, TheRootIsTheImageReadOnlyWithTheProjectAndTheGate)
{
    const MockServer site(publicAddress, 80, "page\n");
    const auto digest = python("print(layout(busybox())[0])");
    project.write("a.txt", "a\n");
    trust(onLayout);
    EXPECT_EQ(
        outputIn(
            "ci",
            "cat a.txt; echo $FROM_IMAGE; id -u; wget -qO- docs.example.test; echo b > b.txt;"
            "! test -e /usr/bin/python3 && ! mkdir /usr/new && ! chown 8 b.txt && ! wget -q api.example.test",
            {"--name", "one", "--allow", "docs.example.test"}),
        "a\nyes\n" + std::to_string(::geteuid()) + "\npage\n");
    EXPECT_EQ(listed("one")["image_digest"], digest);
    EXPECT_EQ(json({"diff", "one", "--json"}).size(), 1U);
    environment["SHELL"] = "/bin/bash";
    EXPECT_EQ(paddock({"run", "--rm", "--blueprint", "ci"}, "echo $FROM_IMAGE").out, "yes\n");
}

TEST_F(Images, SetUpInstallsAsRootAndNothingElseDoes)
{
    python("layout(busybox(), tar(file('etc/old')))");
    trust(std::string(onLayout) + R"(setup = [
  "id -u > /etc/uid && chown 8:8 /etc/uid && busybox rm /etc/old",
  "busybox grep CapEff /proc/self/status > /etc/caps && ! busybox unshare -U true && ! busybox mount -t tmpfs x /tmp",
  "echo home > ~/made; echo project > made"]
[blueprints.child]
extends = "ci"
setup = ["echo more >> /etc/uid"])");
    EXPECT_EQ(
        outputIn("child",
                 "cat /etc/uid /etc/caps ~/made made; ! test -e /etc/old && ! chown 8 made && ! mkdir /new"),
        "0\nmore\nCapEff:\t0000000000000000\nhome\nproject\n");
}

TEST_F(Images, LayersApplyWhiteoutsLinksAndReplacements)
{
    python(R"(layout(busybox(),
    tar(file("t/gone"), file("t/dir/gone"), file("t/opaque/old"), file("t/opaque/sub/old"), file("t/to-dir"),
        file("t/to-file/x"), file("t/one", b"same"), hardlink("t/two", "t/one"), folder("t/shut", 0),
        file("t/shut/in", mode=0), file("t/suid", mode=0o6755), entry("t/device", tarfile.CHRTYPE),
        file("t/caf\u00e9 \udcff")),
    tar(file("t/.wh.gone"), file("t/.wh.dir"), file("t/opaque/sub/new"), file("t/opaque/.wh..wh..opq"),
        folder("t/to-dir"), file("t/to-file"), file("./t/one", b"new"), file("/t/absolute"))))");
    trust(onLayout);
    EXPECT_EQ(
        outputIn("ci", "cd /t; busybox find . -type f | busybox sort | busybox tr '\\n' ,; cat one two; stat "
                       "-c %a suid; test -d to-dir && ! test -e device"),
        "./absolute,./caf\xc3\xa9 \xff,./one,./opaque/sub/new,./shut/in,./suid,./to-file,./two,newsame755\n");
}

TEST_F(Images, UnpackingStaysInsideItsFolder)
{
    home.write("victim/file", "mine");
    const std::string before = describeTree(home.path());
    const std::string victim = "victim = '" + home.path("victim") + "'\n";
    trust(onLayout);
    for (const auto& [entries, cause] : std::map<std::string, std::string>{
             {"file('../' * 20 + victim + '/new')", "leaves its folder"},
             {"symlink('out', victim), file('out/new')", "no folder of it"},
             {"symlink('out', '../' * 20 + victim), file('out/.wh.file')", "no folder of it"},
             {"hardlink('in', victim + '/file')", "no file of it"},
             {"symlink('out', victim), hardlink('in', 'out/file')", "no file of it"},
             {"file('.wh...')", "leaves its folder"},
             {"file('d/' * 200 + 'f')", "128 folders"}}) {
        python(victim + "layout(tar(" + entries + "))");
        EXPECT_THAT(refusalOf("ci"), HasSubstr(cause)) << entries;
    }
    EXPECT_EQ(cached(), Json::array());

    // Links are followed within the image, and a file replaces a link.
    python(victim +
           "layout(busybox(), tar(symlink('up', '../../..'), file('up/a'), symlink('b', victim + '/file'), "
           "file('b'),"
           " symlink('etc/passwd', victim + '/file'), symlink('etc/resolv.conf', victim + '/file')))");
    EXPECT_EQ(outputIn("ci", "cat /a /b; ! busybox grep mine /etc/passwd /etc/resolv.conf"), "xx");
    EXPECT_EQ(describeTree(home.path()), before);
}

TEST_F(Images, WhatIsPastALimitOrDamagedIsRefused)
{
    trust(onLayout);
    for (const auto& [code, cause] : std::map<std::string, std::string>{
             {"info = file('big')[0]; info.size = 1 << 40; layout(info.tobuf())", "more than 32 GB"},
             {"layout(*[tar()] * 129)", "more than 128 layers"},
             {"layout(tar(file('a', b'x' * 9000))[:3000])", "damaged tar"},
             {"open('image/index.json', 'w').write('{\"manifests\": 7')", "is damaged"},
             {"json.dump({'manifests': [{'digest': 'sha256:../../x'}]}, open('image/index.json', 'w'))",
              "no SHA-256 digest"}}) {
        python("os.makedirs('image', exist_ok=True)\n" + code);
        EXPECT_THAT(refusalOf("ci"), HasSubstr(cause)) << code;
    }
}

TEST_F(Images, EveryBlobIsHeldToItsDigestAndTheImageToItsPin)
{
    trust(onLayout);
    for (const std::string blob :
         {"top", "manifest['config']['digest']", "manifest['layers'][0]['digest']"}) {
        python("top, manifest = layout(busybox())\nopen('image/blobs/sha256/' + " + blob +
               "[7:], 'ab').write(b' ')");
        EXPECT_THAT(refusalOf("ci"), HasSubstr("does not match that digest")) << blob;
    }
    trust("[blueprints.ci]\nimage = 'oci:./image@" + python("print(layout(busybox())[0])") + "'");
    EXPECT_EQ(outputIn("ci", "echo $FROM_IMAGE"), "yes\n");
    python("layout(busybox(), tar(file('other')))");
    EXPECT_THAT(refusalOf("ci"), HasSubstr("no image with that tag or digest"));
}

TEST_F(Images, ADockerArchiveServesToo)
{
    trust("[blueprints.ci]\nimage = 'docker-archive:./image.tar:tiny:1'");
    python("saved(busybox(), tar(file('v', b'one')))");
    EXPECT_EQ(outputIn("ci", "cat /v"), "one");
    python("saved(busybox(), tar(file('v', b'two')), stored=lambda layer: gzip.compress(layer, 1))");
    EXPECT_EQ(outputIn("ci", "cat /v"), "two");
    python(
        "saved(busybox(), tar(file('v', b'three')), stored=lambda layer: layer.replace(b'three', b'other'))");
    EXPECT_THAT(refusalOf("ci"), HasSubstr("does not match that digest"));
}

TEST_F(Images, CopyLeavesOutWhatTheDockerignoreNames)
{
    python("layout(busybox())");
    for (const char* path : {"app.js", ".rc", "top.log", "src/a b.js", "src/deep.log", "src/x.tmp",
                             "node_modules/m/i.js", "src/node_modules/i.js", "docs/a.md", "docs/keep.md"})
        project.write(std::string("env/") + path, "x");
    project.write("env/Dockerfile", "FROM oci:./image\nCOPY . /all\nCOPY src /src\n");
    trust("[blueprints.ci]\ndockerfile = 'env/Dockerfile'\n");
    const std::string list =
        "for folder in /all /src; do cd $folder; busybox find . -type f | busybox sort; done";
    EXPECT_THAT(outputIn("ci", list), HasSubstr("./node_modules/m/i.js"));

    project.write("env/.dockerignore",
                  "\xef\xbb\xbf*.log\r\n# A comment\r\n  /node_modules/ \r\n**/*.tmp\r\n\r\ndocs\r\n"
                  "!docs/keep.md\r\n./Dockerfile\r\n.dockerignore");
    EXPECT_EQ(outputIn("ci", list),
              "./.rc\n./app.js\n./docs/keep.md\n./src/a b.js\n./src/deep.log\n./src/node_modules/i.js\n"
              "./a b.js\n./deep.log\n./node_modules/i.js\n");

    project.write("env/Dockerfile", "FROM oci:./image\nCOPY top.log /\n");
    trust("[blueprints.ci]\ndockerfile = 'env/Dockerfile'\n");
    EXPECT_THAT(refusalOf("ci"), HasSubstr(".dockerignore leaves out"));
}

TEST_F(Images, ADockerfileServesAsTheStepsOnceTrusted)
{
    python("layout(busybox())");
    project.write("env/files/a.conf", "a\n");
    project.write("env/files/sub/b", "b\n");
    const std::string dockerfile = R"(# A comment
ARG BASE=oci:./image
FROM $BASE AS only
ARG WHO=world TARGETOS TARGETARCH
RUN case $TARGETOS/$TARGETARCH in linux/amd64 | linux/arm64) ;; *) exit 1 ;; esac
ENV GREETING="hello ${WHO}" OTHER=${UNSET:-fallback}
env OLD the $FROM_IMAGE form
WORKDIR /srv
WORKDIR app
COPY --chown=1:1 files/*.conf ./
COPY ["files/sub", "/srv/tree"]
RUN echo "$GREETING $WHO" \
    # in the middle
    > made
RUN ["cp", "made", "/srv/tree/made"]
EXPOSE 80
)";
    const std::string toml = "[blueprints.ci]\ndockerfile = 'env/Dockerfile'\n";
    project.write("env/Dockerfile", dockerfile);
    EXPECT_THAT(trust(toml), HasSubstr("WORKDIR /srv"));
    const Outcome outcome = in("ci", "cat /srv/app/a.conf /srv/tree/*; echo $GREETING,$OTHER,$OLD,$WHO");
    EXPECT_EQ(outcome.out, "a\nb\nhello world world\nhello world,fallback,the yes form,\n") << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("env/Dockerfile:16: EXPOSE is left out"));
    project.write("env/files/sub/b", "changed\n");
    EXPECT_EQ(outputIn("ci", "cat /srv/tree/b"), "changed\n");

    project.write("env/Dockerfile", dockerfile + "RUN echo more > /more\n");
    EXPECT_THAT(refusalOf("ci"), HasSubstr("paddock trust"));
    EXPECT_THAT(trust(toml), HasSubstr("RUN echo more"));
    EXPECT_EQ(outputIn("ci", "cat /more"), "more\n");

    project.write("env/Dockerfile", "FROM oci:./image\nCOPY env/files/a.conf /a\n");
    trust(toml + "context = '.'\n");
    EXPECT_EQ(outputIn("ci", "cat /a"), "a\n");

    for (const auto& [line, cause] : std::map<std::string, std::string>{{"ADD a b", "ADD cannot serve"},
                                                                        {"FROM other", "a second FROM"},
                                                                        {"COPY --from=x a b", "COPY --from"},
                                                                        {"COPY ../x /", "outside"},
                                                                        {"RUN cat <<END", "here-document"},
                                                                        {"ENV A=\"b", "not closed"}}) {
        project.write("env/Dockerfile", "FROM oci:./image\n" + line);
        trust(toml);
        EXPECT_THAT(refusalOf("ci"), testing::AllOf(HasSubstr("env/Dockerfile:2: "), HasSubstr(cause)));
    }
}

} // namespace
} // namespace paddock::test
