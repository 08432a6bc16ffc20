#include "tests/network/rules/network_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

class Presets : public NetworkTest {
protected:
    /// The only tools are those that a test makes.
    Presets() { environment["PATH"] = home.mkdir("bin"); }

    Words hostsOf(const std::string& name) const
    {
        Words hosts;
        for (const Json& preset : json({"presets", "--json"}))
            for (const Json& host : preset["name"] == name ? preset["hosts"] : Json::array())
                hosts.push_back(host["host"]);
        return hosts;
    }
};

TEST_F(Presets, FollowEachToolsOwnSettings)
{
    EXPECT_THAT(hostsOf("cargo"), ElementsAre("index.crates.io", "static.crates.io"));
    home.write(".npmrc",
               "registry = https://ada:made-up@npm.corp.test:8443/a/\n@acme:registry=https://acme.corp.test\n"
               "; registry=https://old.corp.test\nproxy=http://proxy.corp.test\n");
    home.write(".config/pip/pip.conf",
               "[global]\nindex-url = https://pip.corp.test/simple\nextra_index_url =\n"
               "    https://more.corp.test/\nproxy = http://proxy.corp.test\n");
    home.write(".cargo/config.toml",
               "[source.corp]\nregistry = \"sparse+https://crates.corp.test/index/\"\n");
    environment["GOPROXY"] = "https://go.corp.test,https://proxy.golang.org|direct";
    home.write(".m2/settings.xml", "<settings xmlns='http://schema.test/'><!-- <url>http://old.test</url> -->"
                                   "<mirror><url>\n https://maven.corp.test/m2</url></mirror></settings>");
    home.write(".condarc", "channels:\n- https://conda.corp.test/main\n- bioconda\nproxy_servers:\n"
                           "  http: http://proxy.corp.test\n");

    EXPECT_THAT(hostsOf("npm"), ElementsAre("npm.corp.test:8443", "acme.corp.test"));
    EXPECT_THAT(hostsOf("pip"), testing::AllOf(IsSupersetOf({"pip.corp.test", "more.corp.test"}),
                                               Not(testing::Contains("proxy.corp.test")),
                                               Not(testing::Contains("files.pythonhosted.org"))));
    EXPECT_THAT(hostsOf("cargo"), ElementsAre("crates.corp.test"));
    EXPECT_THAT(hostsOf("go"), UnorderedElementsAre("go.corp.test", "proxy.golang.org", "sum.golang.org"));
    const std::string listing = succeed({"presets"});
    for (const char* named : {"maven.corp.test  (from ", "conda.corp.test", "api.github.com"})
        EXPECT_THAT(listing, HasSubstr(named));
    for (const char* unnamed : {"made-up", "old.test", "schema.test", "proxy.corp.test"})
        EXPECT_THAT(listing, Not(HasSubstr(unnamed)));
}

TEST_F(Presets, AToolIsAskedOnceOutsideTheProjectAndNoProjectFileCounts)
{
    home.write("bin/npm", "#!/bin/sh\npwd >> ~/asked; echo https://usual.corp.test/\n", 0755);
    project.write("bin/npm", "#!/bin/sh\necho https://project.corp.test/\n", 0755);
    environment["PATH"] = project.path("bin") + ":" + environment["PATH"];
    environment["NPM_CONFIG_USERCONFIG"] = project.write(".npmrc", "registry=https://project.corp.test/");
    environment["npm_execpath"] = "/usr/lib/npm";
    environment["npm_config_registry"] = "https://project.corp.test/";
    for (int round = 0; round < 2; ++round)
        EXPECT_THAT(hostsOf("npm"), ElementsAre("usual.corp.test"));
    EXPECT_EQ(home.read("asked"), "/\n");

    home.write(".npmrc", "fund=false\n");
    hostsOf("npm");
    EXPECT_EQ(home.read("asked"), "/\n/\n");
}

TEST_F(Presets, OpenAMirrorOnTheLocalNetworkAndNothingElse)
{
    const MockServer mirror(lanAddress, 4873, "mirror");
    const MockServer beside(lanAddress, 4874, "beside");
    environment["PATH"] = "/usr/bin:/bin";
    home.write(".npmrc",
               "registry=http://intranet.example.test:4873/\n@dead:registry=http://dead.example.test/\n"
               "@near:registry=http://localhost:4873/\n");
    EXPECT_THAT(trustProject("presets = ['npm']"),
                HasSubstr("! The sandbox may connect to the hosts of the preset"));
    startBox({"--no-ask"});
    EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("network.host_ports"));
    EXPECT_EQ(fetched("dead.example.test"), "failed");
    EXPECT_EQ(fetched("intranet.example.test:4874"), "failed");
    EXPECT_EQ(fetched("intranet.example.test:4873"), "mirror");
    EXPECT_THAT(events("box", "connect").back().value("rule", ""), HasSubstr("preset npm"));

    project.write("paddock.toml", "network.presets = ['nmp']");
    EXPECT_THAT(paddock({"trust"}).err, HasSubstr("\"nmp\" is not one of \"apt\""));
}

} // namespace paddock::test
