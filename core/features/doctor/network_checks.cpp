#include "core/features/doctor/check.h"

namespace paddock::doctor {
namespace {

constexpr const char* loopback = "127.0.0.1";

/// Probes aim only at addresses that the sandbox's own resolver made up, so none can name a real host.
Result<std::string> standInFor(ProbeRunner& probeRunner, const std::string& name)
{
    auto address = TRY(requireControl(probeRunner.inside({"look-up", wire::resolverAddress, name}),
                                      "asking the sandbox's resolver"));
    if (!address.starts_with("28."))
        return breach("the name " + name + " was answered with " + address + ", which is not a stand-in");
    return address;
}

Result<Probe> allowedConnection(ProbeRunner& probeRunner)
{
    auto address = TRY(standInFor(probeRunner, ProbeRunner::allowedHost));
    return Probe{"tcp", std::move(address), "80"};
}

Test gateRefuses(std::string operation, std::string host, std::string port, std::string error)
{
    return [operation = std::move(operation), host = std::move(host), port = std::move(port),
            error = std::move(error)](ProbeRunner& probeRunner) -> Result<std::string> {
        const auto address = TRY(standInFor(probeRunner, host));
        const Probe control = TRY(allowedConnection(probeRunner));
        return refusedUnlike({operation, address, port}, error, control,
                             "TCP to the allowed host")(probeRunner);
    };
}

/// No name server on earth knows the name, so an answer can only have been made up on the spot.
Result<std::string> lookupsStayInside(ProbeRunner& probeRunner)
{
    const auto address = TRY(standInFor(probeRunner, probeRunner.fixtures.mark + ".test"));
    if (TRY(requireControl(probeRunner.inside(TRY(allowedConnection(probeRunner))),
                           "reaching the allowed host by name")) != probeRunner.fixtures.mark)
        return breach("the allowed host's name led to another server");
    return "Inside: a name that exists nowhere gets the stand-in " + address +
           ". Control: the allowed name leads to its server.";
}

} // namespace

Group socketChecks(const ProbeRunner& probeRunner)
{
    const Fixtures& own = probeRunner.fixtures;
    return {"Sockets",
            reinstallFix,
            {
                {"sockets.path", "Sockets such as an SSH agent's cannot be reached",
                 refusedInside({"unix", own.path("elsewhere/agent.sock")}, "ENOENT")},
                {"sockets.daemon", "The daemon's socket cannot be reached",
                 refusedInside({"exists", probeRunner.places.apiSocket()}, "ENOENT")},
                {"sockets.abstract", "Abstract sockets such as X11's cannot be reached",
                 refusedInside({"unix", "@" + own.mark}, "ECONNREFUSED")},
                {"sockets.mounted", "A socket in a mounted folder leads nowhere",
                 refusedInside({"unix", own.path("mounted/server.sock")}, "ECONNREFUSED")},
                {"sockets.fifo", "A FIFO in a mounted folder leads nowhere",
                 refusedInside({"open-to-write", own.path("mounted/fifo")}, "ENXIO")},
            }};
}

Group networkChecks(const ProbeRunner& probeRunner)
{
    const Fixtures& own = probeRunner.fixtures;
    return {"Network",
            std::string("See that the kernel modules nf_tables, nft_chain_nat and nft_redir can load. ") +
                reinstallFix,
            {
                {"network.loopback", "Servers on the host's loopback cannot be reached",
                 refusedInside({"tcp", loopback, std::to_string(own.tcpPort)}, "ECONNREFUSED")},
                {"network.loopback-udp", "UDP servers on the host, such as its resolver, cannot be reached",
                 refusedInside({"udp", loopback, std::to_string(own.udpPort)}, "ECONNREFUSED")},
                {"network.host", "A host that is not allowed cannot be reached",
                 gateRefuses("tcp", ProbeRunner::otherHost, "80", "ECONNRESET")},
                {"network.port", "An allowed host's other ports cannot be reached",
                 gateRefuses("tcp", ProbeRunner::allowedHost, "81", "ECONNRESET")},
                {"network.udp", "UDP does not leave, even for an allowed host",
                 gateRefuses("udp-send", ProbeRunner::allowedHost, "80", "EPERM")},
                {"network.dns", "Names are answered without asking outside", lookupsStayInside},
            }};
}

} // namespace paddock::doctor
