#include "core/policy/edit/formats.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace paddock::importer {
namespace {

constexpr std::array setupKeys{"onCreateCommand", "updateContentCommand", "postCreateCommand"};

struct Refusal {
    std::string_view keys; ///< Separated by spaces.
    std::string_view reason;
};
constexpr std::array devcontainerRefusals{
    Refusal{"initializeCommand", "it would run on your machine, outside any sandbox"},
    Refusal{"privileged capAdd securityOpt", "a sandbox never gets privileges"},
    Refusal{"runArgs", "Docker's options are never followed; see [limits] and files.devices"},
    Refusal{"features overrideFeatureInstallOrder",
            "features are not installed; add set-up steps that do the same"},
    Refusal{"dockerComposeFile service runServices",
            "Compose is not run; start the services yourself, and list them in network.host_ports"},
    Refusal{"postStartCommand postAttachCommand", "set-up runs once, and nothing runs at each start"},
    Refusal{"forwardPorts appPort portsAttributes otherPortsAttributes",
            "a server is noticed when it listens, and `paddock forward` opens it"},
    Refusal{"remoteUser containerUser updateRemoteUserUID", "programs run as you"},
    Refusal{"workspaceFolder workspaceMount", "the project is a private copy, at its own path"},
    Refusal{"hostRequirements", "these are least amounts, while [limits] sets most amounts"},
    Refusal{"customizations extensions settings", "it is for an editor"},
};

std::string reasonFor(const std::string& key)
{
    for (const auto& [keys, reason] : devcontainerRefusals)
        if (std::ranges::count(text::split(keys, ' '), key) > 0)
            return std::string(reason);
    return "Paddock has nothing like it";
}

std::string replaced(std::string text, std::string_view what, std::string_view with)
{
    for (auto at = text.find(what); at != std::string::npos; at = text.find(what, at + with.size()))
        text.replace(at, what.size(), with);
    return text;
}

std::string shellWord(const std::string& word)
{
    const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("-_./:,@+").contains(static_cast<char>(letter));
    });
    return plain ? word : '\'' + replaced(word, "'", "'\\''") + '\'';
}

/// Whether it has one of the variables that the format fills in from the host or the container.
bool hasFormatVariable(std::string_view text)
{
    return std::ranges::any_of(std::array{"${local", "${container", "${env:", "${devcontainerId"},
                               [&](const char* start) { return text.contains(start); });
}

class DevcontainerReader {
public:
    DevcontainerReader(const Request& request, Draft& draft) : m_request(request), m_draft(draft) {}

    void read(const Document& document)
    {
        m_draft.set({m_table, "description"}, tomlString("The project's dev container"), "name");
        m_draft.forEachMember(document, "", std::bind_front(&DevcontainerReader::readKey, this));
        // They run in this order, whatever their order in the file.
        for (const char* key : setupKeys)
            if (document.contains(key))
                readSteps(document[key], key);
    }

private:
    void readKey(const std::string& name, const Document& value, const std::string& key)
    {
        if (name == "name")
            setText("description", value, key);
        else if (name == "image")
            setText("image", value, key);
        else if (name == "dockerFile" || name == "context")
            setPath(text::lowerAscii(name), value, key);
        else if (name == "build")
            m_draft.forEachMember(value, key, std::bind_front(&DevcontainerReader::readBuildKey, this));
        else if (name == "containerEnv" || name == "remoteEnv")
            m_draft.forEachMember(value, key, std::bind_front(&DevcontainerReader::readVariable, this));
        else if (name == "mounts" && value.is_array())
            for (std::size_t at = 0; at < value.size(); ++at)
                readMount(value[at], key + '[' + std::to_string(at) + ']');
        else if (name != "$schema" && std::ranges::count(setupKeys, name) == 0)
            m_draft.leaveOut(key, name == "mounts" ? "it should be a list" : reasonFor(name));
    }

    void setText(const std::string& name, const Document& value, const std::string& key)
    {
        if (value.is_string())
            m_draft.set({m_table, name}, tomlString(value.get<std::string>()), key);
        else
            m_draft.leaveOut(key, "it should be a string");
    }

    void readBuildKey(const std::string& name, const Document& value, const std::string& key)
    {
        if (name == "dockerfile" || name == "context")
            setPath(name, value, key);
        else if (name == "args")
            m_draft.leaveOut(key, "ARG takes the default that the Dockerfile gives it");
        else
            m_draft.leaveOut(key, "Paddock has nothing like it");
    }

    /// The format gives paths from the folder of its own file.
    void setPath(const std::string& name, const Document& value, const std::string& key)
    {
        if (!value.is_string())
            return m_draft.leaveOut(key, "it should be a string");
        const auto path = std::filesystem::path(sys::parentPath(m_request.file)) / value.get<std::string>();
        setText(name, path.lexically_normal().lexically_relative(m_request.project).string(), key);
    }

    void readVariable(const std::string& name, const Document& value, const std::string& key)
    {
        if (!value.is_string())
            return m_draft.leaveOut(key, "it should be a string");
        const std::string text = value;
        if (text.contains("${localEnv:") || text.contains("${env:"))
            m_draft.leaveOut(
                key, "it would hand in a variable of yours; name that in env.pass, or in [[secrets]]");
        else if (hasFormatVariable(text))
            m_draft.leaveOut(key, "a value in env.set is fixed, and cannot refer to another");
        else
            m_draft.set({m_table + ".env.set", tomlString(name)}, tomlString(text), key);
    }

    /// A string for a shell, a list of arguments, or an object of those.
    void readSteps(const Document& value, const std::string& key)
    {
        if (value.is_object())
            return m_draft.forEachMember(
                value, key,
                [this](const auto&, const Document& step, const auto& inner) { readSteps(step, inner); });
        std::vector<std::string> words;
        if (value.is_string())
            words = {replaced(value, "${containerWorkspaceFolder}", "${PWD}")};
        else if (value.is_array() && std::ranges::all_of(value, &Document::is_string))
            for (const Document& word : value)
                words.push_back(shellWord(replaced(word, "${containerWorkspaceFolder}", ".")));
        else
            return m_draft.leaveOut(key, "it should be a command, as a string or a list of strings");

        const std::string step = text::join(words, " ");
        if (hasFormatVariable(step))
            m_draft.leaveOut(key, "it uses a variable that only a dev container fills in");
        else
            m_draft.add({m_table, "setup"}, tomlString(step), key);
    }

    void readMount(const Document& mount, const std::string& key)
    {
        std::map<std::string, std::string> fields;
        if (mount.is_string())
            for (const auto& part : text::split(mount.get<std::string>(), ','))
                if (const auto equals = part.find('='); equals != std::string::npos)
                    fields[std::string(text::trim(part.substr(0, equals)))] = part.substr(equals + 1);
        if (mount.is_object())
            for (const auto& [name, value] : mount.items())
                fields[name] = value.is_string() ? value.get<std::string>() : "";

        std::string source = fields["source"] + fields["src"];
        source = replaced(replaced(source, "${localEnv:USERPROFILE}", ""), "${localEnv:HOME}", "~");
        source = replaced(source, "${localWorkspaceFolder}", ".");
        const std::string target = fields["target"] + fields["dst"] + fields["destination"];
        if (fields["type"] != "bind")
            m_draft.leaveOut(key, "Docker's volumes are not used; see files.volumes");
        else if (source.ends_with(".sock"))
            m_draft.leaveOut(key, "a socket of the host would lead out of the sandbox");
        else if (!m_request.machineMounts)
            m_draft.leaveOut(key, std::string(machineMountsAdvice));
        else if (hasFormatVariable(source + target))
            m_draft.leaveOut(key, "it uses a variable that only a dev container fills in");
        else
            m_draft.add({m_table + ".files", "mounts"},
                        "{ source = " + tomlString(source) + ", target = " + tomlString(target) +
                            ", mode = \"read-only\" }",
                        key);
    }

    const Request& m_request;
    Draft& m_draft;
    std::string m_table = "blueprints." + std::string(devcontainerBlueprint);
};

} // namespace

void readDevcontainer(const Document& document, const Request& request, Draft& draft)
{
    DevcontainerReader(request, draft).read(document);
}

} // namespace paddock::importer
