#include "core/policy/edit/formats.h"

#include "core/base/sys/files.h"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace paddock::importer {
namespace {

/// Claude Code's sandbox is built on sandbox-runtime, and its settings have the same shape.
class SandboxSettingsReader {
public:
    /// Relative paths start from `base`.
    SandboxSettingsReader(const Request& request, Draft& draft, std::string base)
        : m_request(request), m_draft(draft), m_base(std::move(base))
    {}

    void readKey(const std::string& name, const Document& value, const std::string& key)
    {
        if (name == "network")
            m_draft.forEachMember(value, key, std::bind_front(&SandboxSettingsReader::readNetworkKey, this));
        else if (name == "filesystem")
            m_draft.forEachMember(value, key, std::bind_front(&SandboxSettingsReader::readFilesKey, this));
        else if (name == "excludedCommands" || name == "allowUnsandboxedCommands")
            m_draft.leaveOut(key, "nothing runs outside unasked; the agent can ask with `paddock-ask run`");
        else if (name == "enabled" || name == "autoAllowBashIfSandboxed")
            m_draft.leaveOut(key, "the whole agent always runs in the sandbox");
        else if (name != "$schema")
            m_draft.leaveOut(key, "Paddock has nothing like it");
    }

private:
    void readNetworkKey(const std::string& name, const Document& value, const std::string& key)
    {
        if (name == "allowedDomains")
            m_draft.forEachString(value, key, std::bind_front(&SandboxSettingsReader::allowHost, this));
        else if (name == "deniedDomains")
            m_draft.forEachString(value, key, std::bind_front(&SandboxSettingsReader::denyHost, this));
        else if (name == "allowUnixSockets" || name == "allowAllUnixSockets")
            m_draft.leaveOut(key, "a socket of the host would lead out of the sandbox");
        else if (name == "allowLocalBinding")
            m_draft.leaveOut(key, "a sandbox can always listen on its own loopback");
        else if (name.ends_with("ProxyPort") || name == "parentProxy")
            m_draft.leaveOut(key, "Paddock filters by itself; a company's proxy goes into network.proxy");
        else
            m_draft.leaveOut(key, "Paddock has nothing like it");
    }

    void allowHost(const std::string& host, const std::string& key)
    {
        if (host == "*")
            m_draft.leaveOut(key, "to allow every public host, set network.default = \"log\"");
        else if (host == "localhost" || host.starts_with("localhost:") || host.starts_with("127."))
            m_draft.leaveOut(key, "list the ports of your machine that it needs in network.host_ports");
        else
            m_draft.add({"network", "allow"}, tomlString(host), key);
    }

    void denyHost(const std::string& host, const std::string& key)
    {
        if (host == "*")
            m_draft.leaveOut(key, "to reach no host, use the blueprint \"offline\"");
        else
            m_draft.add({"network", "deny"}, tomlString(host), key);
    }

    void readFilesKey(const std::string& name, const Document& value, const std::string& key)
    {
        const auto each = [&](auto read, const char* how) {
            m_draft.forEachString(value, key, std::bind_front(read, this, how));
        };
        if (name == "denyRead")
            each(&SandboxSettingsReader::restrictPath, "hide");
        else if (name == "denyWrite")
            each(&SandboxSettingsReader::restrictPath, "read_only");
        else if (name == "allowRead")
            each(&SandboxSettingsReader::openPath, "read-only");
        else if (name == "allowWrite")
            each(&SandboxSettingsReader::openPath, "copy");
        else
            m_draft.leaveOut(key, "Paddock has nothing like it");
    }

    std::string absolute(const std::string& path) const
    {
        const bool inHome = path == "~" || path.starts_with("~/");
        const auto full = std::filesystem::path(m_base) / (inHome ? m_request.home + path.substr(1) : path);
        std::string normal = full.lexically_normal();
        if (normal.size() > 1 && normal.ends_with('/'))
            normal.pop_back();
        return normal;
    }

    void restrictPath(const std::string& list, const std::string& written, const std::string& key)
    {
        const std::string path = absolute(written);
        if (path == m_request.project && list == "read_only")
            m_draft.set({"files", "workspace"}, tomlString("read-only"), key);
        else if (path == m_request.project)
            m_draft.leaveOut(key, "to show nothing of the project, set files.workspace = \"empty\"");
        else if (sys::isWithin(path, m_request.project))
            m_draft.add({"files", list}, tomlString(path.substr(m_request.project.size())), key);
        else if (list == "hide")
            m_draft.leaveOut(
                key, "outside the project, a sandbox sees only the system, your tools and what you mount");
        else
            m_draft.leaveOut(key, "a sandbox can change nothing on the host");
    }

    void openPath(const std::string& mode, const std::string& written, const std::string& key)
    {
        const std::string path = absolute(written);
        if (sys::isWithin(path, m_request.project) ||
            (sys::isWithin(path, "/tmp") && !sys::isWithin(path, m_request.home)))
            return m_draft.leaveOut(
                key, "a sandbox has its own copy of the project and its own /tmp, to read and write");
        if (!m_request.machineMounts)
            return m_draft.leaveOut(key, std::string(machineMountsAdvice));
        if (path.find_first_of("*?[") != std::string::npos)
            return m_draft.leaveOut(key, "a mount is one folder, and no pattern");
        const std::string source =
            sys::isWithin(path, m_request.home) ? '~' + path.substr(m_request.home.size()) : path;
        m_draft.add({"files", "mounts"},
                    "{ source = " + tomlString(source) + ", mode = " + tomlString(mode) + " }", key);
    }

    const Request& m_request;
    Draft& m_draft;
    std::string m_base;
};

} // namespace

void readSandboxRuntime(const Document& document, const Request& request, Draft& draft)
{
    // It denies other hosts without asking.
    draft.set({"network", "default"}, tomlString("deny"), "network");
    SandboxSettingsReader reader(request, draft, request.project);
    draft.forEachMember(document, "", std::bind_front(&SandboxSettingsReader::readKey, &reader));
}

void readClaudeSettings(const Document& document, const Request& request, Draft& draft)
{
    const std::string folder = sys::parentPath(request.file);
    SandboxSettingsReader reader(request, draft,
                                 folder == request.home + "/.claude" ? folder : request.project);
    draft.forEachMember(
        document, "", [&](const std::string& name, const Document& value, const std::string& key) {
            if (name == "sandbox")
                draft.forEachMember(value, key, std::bind_front(&SandboxSettingsReader::readKey, &reader));
            else if (name != "$schema")
                draft.leaveOut(key, "it is outside the sandbox block, and stays with Claude Code");
        });
}

} // namespace paddock::importer
