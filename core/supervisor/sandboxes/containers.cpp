#include "core/supervisor/sandboxes/containers.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/sys/reclaim.h"
#include "core/base/text/words.h"
#include "core/files/workspace/image_layers.h"
#include "core/isolation/namespaces/owners.h"
#include "core/isolation/rootfs/own_layer.h"
#include "core/isolation/wire/containers.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/blueprints.h"

namespace paddock::supervisor {
namespace {

/// Where the engine finds the programs that Podman runs.
constexpr const char* enginePath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
constexpr const char* podmansHelpers =
    "/usr/local/libexec/podman:/usr/local/lib/podman:/usr/libexec/podman:/usr/lib/podman";

/// Docker asks for no signature either.
constexpr const char* unsignedImages = R"({"default": [{"type": "insecureAcceptAnything"}]})";

/// By their names as programs and as packages.
std::vector<std::string> missingEnginePrograms()
{
    std::vector<std::string> missing;
    for (const auto& [name, where] : {std::pair{"podman", enginePath},
                                      {"crun", enginePath},
                                      {"netavark", podmansHelpers},
                                      {"aardvark-dns", podmansHelpers}})
        if (!sys::findProgram(name, where))
            missing.emplace_back(name);
    if (!sys::findProgram("iptables", enginePath) && !sys::findProgram("nft", enginePath))
        missing.emplace_back("iptables");
    return missing;
}

} // namespace

Result<boot::SubordinateIds> requireContainerSupport(const Spec& spec)
{
    if (!couldRunContainers(spec))
        return fail(Error::Code::Unsupported,
                    "containers need the machine's Podman, which a blueprint's image hides; use a blueprint "
                    "without an image, or go without containers");
    if (const auto missing = missingEnginePrograms(); !missing.empty())
        return fail(Error::Code::Unsupported, "containers need Podman, and this machine lacks " +
                                                  text::join(missing, ", ") + "; run `sudo apt install " +
                                                  text::join(missing, " ") + '`');
    return boot::SubordinateIds::find();
}

Result<> addEngine(rootfs::Request& root, const workspace::Workspace& workspace, const std::string& state)
{
    const std::string published = root.scratch + "/shared/containers";
    TRY(sys::makeFolders(root.scratch));
    TRY(sys::makeFolders(published, 0755));
    for (const auto& [name, resource] : {std::pair{wire::engineScript, "scripts/container-engine.sh"},
                                         {wire::layersScript, "scripts/container-layers.sh"},
                                         {"containers.conf", "containers.conf"}})
        TRY(sys::writeFileAt(AT_FDCWD, sys::joinPath(published, sys::baseName(name)),
                             resources::get(resource), 0755));
    const std::string settings = rootfs::ownLayer(root) + "/etc/containers";
    TRY(sys::makeFolders(settings, 0755));
    TRY(sys::writeFileAt(AT_FDCWD, settings + "/policy.json", unsignedImages));
    const auto layers = TRY(storage::ImageLayers(state).open(workspace.project, workspace.id));
    root.extra.push_back({wire::Mount::Type::BindReadOnly, "/var/lib/image-layers/shared", {layers.shared}});
    root.volumes.push_back({layers.offered, "/var/lib/image-layers/offered"});
    const std::string store = boot::engineStoreOf(workspace);
    sys::reclaim(AT_FDCWD, store);
    TRY(sys::makeFolders(store));
    root.volumes.push_back({store, "/var/lib/containers"});
    root.extra.push_back({wire::Mount::Type::Link, "/var/cache/containers", {"/var/lib/containers/cache"}});
    return boot::returnToContainers(workspace);
}

bool couldRunContainers(const Spec& spec)
{
    return !isSetUp(spec) && (!spec.built || spec.built->image.empty());
}

bool getsDocker(const Spec& spec, const sys::Caller& caller)
{
    return couldRunContainers(spec) &&
           (sys::findProgram("podman", enginePath) || sys::findProgram("docker", caller.searchPath()));
}

Result<> installDocker(const backend::Publisher& publisher)
{
    return publisher.write("bin/docker", resources::get("scripts/docker.sh"), 0755);
}

void addContainerVariables(sys::Environment& environment)
{
    environment.emplace("CONTAINER_HOST", std::string("unix://") + wire::engineSocket);
    environment.emplace("CONTAINERS_CONF", sys::parentPath(wire::engineScript) + "/containers.conf");
    // Podman builds by itself. With BuildKit, Docker's client would pull and run a builder.
    environment.emplace("DOCKER_BUILDKIT", "0");
}

} // namespace paddock::supervisor
