#include "tests/isolation/containers/container_test.h"

namespace paddock::test {
namespace {

constexpr const char* makeImage = R"sh(
mkdir -p root/{bin,etc,tmp} layout/blobs/sha256; chmod 1777 root/tmp; cp /bin/busybox root/bin
for name in $(busybox --list); do [ -e root/bin/$name ] || ln -s busybox root/bin/$name; done
(cd root; eval "$fill")
blob() {
    cat >blob; sum=$(sha256sum <blob | cut -c-64); size=$(stat -c %s blob); mv blob layout/blobs/sha256/$sum
    jq -nc "{mediaType: \"application/vnd.oci.image.$1\", digest: \"sha256:$sum\", size: $size}"
}
layer=$(tar -C root --owner 0 --group 0 -c . | blob layer.v1.tar)
config=$(jq -n "{architecture: \"$(dpkg --print-architecture)\", os: \"linux\", config: $settings,
    history: [{}], rootfs: {type: \"layers\", diff_ids: [$layer.digest]}}" | blob config.v1+json)
manifest=$(jq -n "{schemaVersion: 2, config: $config, layers: [$layer]}" | blob manifest.v1+json)
jq -n "{schemaVersion: 2, manifests: [$manifest]}" >layout/index.json
echo '{"imageLayoutVersion": "1.0.0"}' >layout/oci-layout
skopeo copy -q --preserve-digests --dest-tls-verify=false oci:layout docker://127.0.0.1:5000/$image
)sh";

std::string registrySettings(const TempFolder& folder)
{
    return folder.write("registry.yml", "version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\n"
                                        "http: {addr: '127.0.0.1:5000'}\n"
                                        "storage: {filesystem: {rootdirectory: " +
                                            folder.mkdir("registry") + "}}\n");
}

} // namespace

const std::string ContainerTest::tools =
#include "tools_folder.inc"
    ;

ContainerTest::ContainerTest()
    : m_registry({tools + "/docker-registry", "serve", registrySettings(m_images)}, environment, "/")
{
    environment["PATH"] = tools + "/containers/bin:" + environment["PATH"];
    writeSettings("");
    project.write("notes.txt", "notes\n");
    commitAll();
    if (!eventually([&] { return outside("curl -sf 127.0.0.1:5000/v2/").status == 0; }))
        throw std::runtime_error("the registry did not start");
    publish("busybox", "", R"({"Cmd": ["sh"], "Env": ["PATH=/bin"]})");
}

void ContainerTest::publish(const std::string& name, const std::string& fill,
                            const std::string& settings) const
{
    auto variables = environment;
    variables.insert({{"image", name}, {"fill", fill}, {"settings", settings}});
    const Outcome made =
        Running({"/bin/bash", "-eo", "pipefail", "-c", makeImage}, variables, m_images.mkdir(name)).finish();
    if (made.status != 0)
        throw std::runtime_error("making an image: " + testing::PrintToString(made));
}

void ContainerTest::writeSettings(const std::string& more) const
{
    paddockHome.write("config/paddock.toml", "env.set.IMAGE = 'localhost:5000/busybox'\n"
                                             "network.host_ports = [5000]\n" +
                                                 more);
}

std::string ContainerTest::foreignFiles() const
{
    return outside("find $PADDOCK_HOME ! -user $(id -u) 2>/dev/null").out;
}

} // namespace paddock::test
