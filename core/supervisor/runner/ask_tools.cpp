#include "core/supervisor/runner/ask_tools.h"

#include "core/api/mcp/server.h"
#include "core/api/types/release.h"
#include "core/base/sys/files.h"

#include <array>
#include <nlohmann/json.hpp>

namespace paddock::runner {
namespace {

constexpr std::chrono::seconds progressEvery{10};

constexpr const char* instructions =
    "You run in a Paddock sandbox, which limits your files, network, secrets and commands. When something "
    "fails "
    "that should work, call recent_denials. Before you need more, call what_is_allowed, and then ask for the "
    "least that will do, with an honest reason. A request waits for the user. If they say no, follow their "
    "note "
    "and do not look for a way around.";

struct RequestTool {
    const char* kind;
    const char* name;
    const char* description;
    const char* target; ///< What the argument `target` holds.
};

constexpr std::array<RequestTool, 5> requestTools{{
    {"host", "request_host", "Ask the user to allow connections to a host.",
     "HOST or HOST:PORT, such as docs.rs. With no port it means 80 and 443."},
    {"path", "request_path", "Ask the user to show one of their files or folders in the sandbox.",
     "The path on the user's machine, such as ~/datasets. For a copy that you can change, put --copy in "
     "`more`."},
    {"secret", "request_secret",
     "Ask the user for a secret. You get a placeholder that works only with its hosts.",
     "The name of its variable, such as GITHUB_TOKEN. Unless the policy declares it, list its hosts in "
     "`more`."},
    {"port", "request_port", "Ask the user to let you reach a port on their machine's localhost.",
     "The port, such as 5432."},
    {"limit", "request_limit", "Ask the user to raise a limit.",
     "memory, cpus, processes, disk, time or tokens, with the new amount, such as memory=8G."},
}};

Json textProperty(const std::string& description)
{
    return {{"type", "string"}, {"description", description}};
}

Json wordsProperty(const std::string& description)
{
    return {{"type", "array"}, {"items", {{"type", "string"}}}, {"description", description}};
}

std::string schemaOf(Json properties, const char* required)
{
    properties["reason"] = textProperty("Why you need it, in a sentence. The user reads this.");
    return Json{
        {"type", "object"}, {"properties", properties}, {"required", Json::array({required, "reason"})}}
        .dump();
}

mcp::ToolResult toolResultOf(const std::string& kind, const Outcome& outcome)
{
    std::string text = outcome.output + outcome.errors;
    if (kind == "run")
        text = "Exit status: " + std::to_string(outcome.status) + '\n' + outcome.output +
               (outcome.errors.empty() ? "" : "\nStandard error:\n" + outcome.errors);
    return {text, outcome.status != status::granted};
}

class ToolSession {
public:
    ToolSession(AskService& service, Exchange& exchange)
        : m_service(service), m_exchange(exchange),
          m_progress(service.loop(),
                     [this] {
                         m_server.reportProgress("waiting for the user");
                         review();
                     }),
          m_server({"paddock", std::string(api::release()), instructions, tools()},
                   [this](const std::string& line) { m_exchange.print(line); })
    {
        exchange.wantInput([this](const std::string& bytes) {
            m_inputEnded = bytes.empty();
            m_server.receive(m_inputEnded ? "\n" : bytes);
            review();
        });
    }

private:
    void review()
    {
        if (!m_server.hasCalls())
            m_progress.stop();
        else if (!m_progress.isActive())
            m_progress.start(progressEvery);
        if (m_inputEnded && !m_server.hasCalls())
            m_exchange.finish(0);
    }

    /// `start` puts the question, which stays open until it is answered or the call is cancelled.
    mcp::Cancel await(const std::string& kind, const mcp::Respond& respond,
                      const std::function<AskService::Asking(AskService::OnOutcome)>& start)
    {
        const std::uint64_t id = ++m_lastCall;
        m_asking[id] = nullptr;
        auto asking = start([this, id, kind, respond](const Outcome& outcome) {
            const bool isLater = m_asking[id].use_count() > 0;
            m_asking.erase(id);
            respond(toolResultOf(kind, outcome));
            if (isLater)
                review();
        });
        if (m_asking.contains(id))
            m_asking[id] = std::move(asking);
        return [this, id] { m_asking.erase(id); };
    }

    mcp::Cancel ask(AgentRequest request, const Json& arguments, const mcp::Respond& respond)
    {
        request.reason = arguments["reason"];
        return await(request.kind, respond,
                     std::bind_front(&AskService::request, &m_service, request, m_exchange.asker()));
    }

    mcp::Tool requestTool(const RequestTool& tool)
    {
        const Json properties{{"target", textProperty(tool.target)},
                              {"more", wordsProperty("Further words, where `target` asks for them.")}};
        return {tool.name, tool.description, schemaOf(properties, "target"), false,
                [this, kind = tool.kind](const Json& arguments, const mcp::Respond& respond) {
                    auto words = arguments.value("more", std::vector<std::string>());
                    words.insert(words.begin(), arguments["target"].get<std::string>());
                    return ask({kind, words, m_exchange.folder()}, arguments, respond);
                }};
    }

    mcp::Tool commandTool()
    {
        const Json properties{
            {"command", wordsProperty("The program and its arguments. No shell reads them.")},
            {"folder", textProperty("A folder of the project. The default is the current one.")},
            {"timeout", textProperty("A time limit such as 30s. The default is 5m, the most 1h.")}};
        return {"run_on_host",
                "Ask the user to run one command outside the sandbox, once, and get its output and exit "
                "status. It "
                "sees the real project, without your changes. Use it only when nothing narrower will do.",
                schemaOf(properties, "command"), false,
                [this](const Json& arguments, const mcp::Respond& respond) {
                    AgentRequest asked{"run", arguments["command"].get<std::vector<std::string>>(),
                                       arguments.value("folder", "")};
                    if (!asked.folder.starts_with('/'))
                        asked.folder = sys::joinPath(m_exchange.folder(), asked.folder);
                    if (arguments.contains("timeout"))
                        asked.words.insert(asked.words.begin(), {std::string("--timeout"),
                                                                 arguments["timeout"].get<std::string>()});
                    return ask(std::move(asked), arguments, respond);
                }};
    }

    mcp::Tool briefingTool(const char* name, const char* description,
                           decltype(&AskService::whatIsAllowed) brief)
    {
        return {.name = name,
                .description = description,
                .readOnly = true,
                .call = [this, brief](const Json&, const mcp::Respond& respond) {
                    return await({}, respond, std::bind_front(brief, &m_service));
                }};
    }

    std::vector<mcp::Tool> tools()
    {
        std::vector<mcp::Tool> all{
            briefingTool("what_is_allowed", "List what this sandbox may reach, and its limits.",
                         &AskService::whatIsAllowed),
            briefingTool("recent_denials", "List what was just denied and why, with the user's notes.",
                         &AskService::whatWasDenied),
            commandTool()};
        for (const auto& tool : requestTools)
            all.push_back(requestTool(tool));
        return all;
    }

    AskService& m_service;
    Exchange& m_exchange;
    Timer m_progress;
    std::map<std::uint64_t, AskService::Asking> m_asking;
    std::uint64_t m_lastCall = 0;
    bool m_inputEnded = false;
    mcp::Server m_server;
};

} // namespace

void serveTools(AskService& service, Exchange& exchange)
{
    exchange.keep(std::make_shared<ToolSession>(service, exchange));
}

} // namespace paddock::runner
