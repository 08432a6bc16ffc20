#pragma once

#include "core/base/sys/files.h"
#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class BlueprintTest : public CliTest {
protected:
    /// Writes the project's paddock.toml, and trusts it. Returns what the user was shown.
    std::string trust(std::string_view toml) const
    {
        project.write("paddock.toml", toml);
        const Outcome outcome = paddock({"trust"});
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out + outcome.err;
    }

    /// Runs a script in a new sandbox of the blueprint.
    Outcome in(const std::string& blueprint, const std::string& script, Words options = {"--rm"}) const
    {
        options.insert(options.begin(), {"run", "--no-ask", "--blueprint", blueprint});
        options.insert(options.end(), {"--", "sh", "-c", script});
        return paddock(options);
    }

    /// The same, where it has to succeed: its output.
    std::string outputIn(const std::string& blueprint, const std::string& script,
                         const Words& options = {"--rm"}) const
    {
        const Outcome outcome = in(blueprint, script, options);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out;
    }

    /// What Paddock says as it refuses to start the blueprint.
    std::string refusalOf(const std::string& blueprint) const
    {
        const Outcome outcome = in(blueprint, "true");
        EXPECT_EQ(outcome.status, 125) << outcome;
        return outcome.err;
    }

    Json cached() const { return json({"blueprint", "cache", "--json"})["items"]; }

    /// Runs Python in the project, after these definitions. Returns what it printed, without the last
    /// newline.
    std::string python(const std::string& code) const
    {
        constexpr const char* definitions = R"py(
import gzip, hashlib, io, json, os, tarfile
def entry(name, kind=tarfile.REGTYPE, data=b"", link="", mode=0o755):
    info = tarfile.TarInfo(name)
    info.type, info.size, info.linkname, info.mode = kind, len(data), link, mode
    return info, io.BytesIO(data)
def file(name, data=b"x", mode=0o644): return entry(name, data=data, mode=mode)
def folder(name, mode=0o755): return entry(name, tarfile.DIRTYPE, mode=mode)
def symlink(name, to): return entry(name, tarfile.SYMTYPE, link=to)
def hardlink(name, to): return entry(name, tarfile.LNKTYPE, link=to)
def tar(*entries):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for info, data in entries: archive.addfile(info, data)
    return out.getvalue()
def busybox():
    return tar(file("usr/bin/busybox", open("/bin/busybox", "rb").read(), 0o755), symlink("bin", "usr/bin"),
               file("etc/passwd", b"root:x:0:0::/root:/bin/sh\nmail:x:8:8::/:/bin/sh\n"),
               *[symlink("bin/" + name, "busybox") for name in "sh cat chown cp id ls mkdir stat wget".split()])
def sha(data): return "sha256:" + hashlib.sha256(data).hexdigest()
def config(layers):
    return json.dumps({"os": "linux", "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine],
                       "config": {"Env": ["FROM_IMAGE=yes"]},
                       "rootfs": {"type": "layers", "diff_ids": [sha(layer) for layer in layers]}}).encode()
def layout(*layers, path="image", pack=lambda layer: gzip.compress(layer, 1, mtime=0)):
    os.makedirs(path + "/blobs/sha256", exist_ok=True)
    def blob(kind, data):
        open(path + "/blobs/sha256/" + sha(data)[7:], "wb").write(data)
        return {"mediaType": "application/vnd.oci.image." + kind, "digest": sha(data), "size": len(data)}
    manifest = {"schemaVersion": 2, "config": blob("config.v1+json", config(layers)),
                "layers": [blob("layer.v1.tar+gzip", pack(layer)) for layer in layers]}
    top = blob("manifest.v1+json", json.dumps(manifest).encode())
    json.dump({"schemaVersion": 2, "manifests": [top]}, open(path + "/index.json", "w"))
    json.dump({"imageLayoutVersion": "1.0.0"}, open(path + "/oci-layout", "w"))
    return top["digest"], manifest
def saved(*layers, stored=lambda layer: layer):
    name = sha(config(layers))[7:] + ".json"
    paths = [f"{number}/layer.tar" for number in range(len(layers))]
    listing = json.dumps([{"Config": name, "RepoTags": ["tiny:1"], "Layers": paths}]).encode()
    open("image.tar", "wb").write(tar(file("manifest.json", listing), file(name, config(layers)),
                                      *[file(path, stored(layer)) for path, layer in zip(paths, layers)]))
)py";
        const Outcome outcome =
            Running({"/usr/bin/python3", "-"}, environment, project.path()).finish(definitions + code);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out.substr(0, outcome.out.rfind('\n'));
    }
};

} // namespace paddock::test
