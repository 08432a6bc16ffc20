#pragma once

#include "core/policy/model/merge.h"
#include "tests/support/world/expect.h"

namespace paddock::policy {

inline Settings settingsOf(std::string_view toml, Layer layer = Layer::Repository)
{
    return test::must(parseSettings(toml, layer, "p.toml"));
}

inline std::vector<std::string> sentencesOf(const std::vector<Permission>& list)
{
    std::vector<std::string> sentences;
    sentences.reserve(list.size());
    for (const auto& grant : list)
        sentences.push_back(grant.sentence);
    return sentences;
}

/// Apart from the others, since only the user's own settings can hold them all.
constexpr std::string_view outsideKeys = R"([network]
deny_quietly = ["metrics.example.com"]
presets = ["npm", "github"]
host_ports = [5432]
ca_file = "~/corp-root.pem"
proxy = "http://ada:p%40ss@proxy.corp.test:3128"
no_proxy = ["corp.test"]
http = [{ host = "api.example.com", methods = ["GET"], action = "allow" }]

[files]
volumes = [{ name = "notes", target = "/notes" }]
)";

constexpr std::string_view everyKey = R"(version = 1
agent = "claude"

[files]
workspace = "read-only"
hide = ["deploy/keys/**"]
reveal = [".env.test"]
read_only = ["./migrations"]
mounts = [{ source = "~/datasets/", target = "/data", mode = "copy" }, { source = "../shared" }]
devices = ["gpu"]

[network]
default = "deny"
allow = [
    "docs.rs",
    "*.example.com:443",
]
allow_private = ["git.corp.test:22"]
deny = ["uploads.example.com"]

[env]
pass = ["CARGO_*"]
set = { CI = "1" }
from_file = { ".env" = ["DATABASE_URL"] }

[commands]
default = "ask"
allow = ["ls"]
ask = ["git push"]
deny = ["terraform apply"]

[limits]
tokens = 2_000_000
memory = "1.5G"
cpus = 0.5
processes = 1024
disk = "20G"
time = "1h30m"

[system]
nested_namespaces = true
containers = true
rename_fix = false

[[secrets]]
env = "TOKEN"
hosts = ["a.test"]
)";

} // namespace paddock::policy
