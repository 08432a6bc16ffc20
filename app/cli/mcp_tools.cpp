#include "app/cli/mcp_tools.h"

#include "app/cli/daemon_link.h"
#include "core/api/types/files.h"
#include "core/api/types/pools.h"
#include "core/api/types/removal.h"
#include "core/api/types/sandbox_methods.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

/// What goes back to a model at a time.
constexpr std::size_t mostToolOutput = 64 << 10;
constexpr double usualToolSeconds = 120;

std::string schemaOf(const std::string& properties, const std::string& required)
{
    return R"({"type": "object", "properties": {"sandbox": {"type": "string"})" + properties +
           R"(}, "required": ["sandbox")" + required + "]}";
}

mcp::Cancel refuseTool(const mcp::Respond& respond, std::string why)
{
    respond({std::move(why), true});
    return {};
}

/// True if it is kept, because it has changes.
Result<bool> stopAndTidy(const std::string& sandbox)
{
    auto daemon = TRY(connectDaemon());
    TRY(daemon.call(api::SandboxStop{.sandbox = sandbox}));
    return !daemon.call(api::SandboxRemove{.sandbox = sandbox});
}

/// Null for a method that takes none.
template <typename M>
api::Context* contextIn(M& params)
{
    if constexpr (requires { params.file; })
        return &params.file.context.emplace();
    else if constexpr (requires { params.exec; })
        return &params.exec.context;
    else if constexpr (requires { params.context; })
        return &params.context;
    else
        return nullptr;
}

api::FileInSandbox fileNamedIn(const Json& arguments)
{
    return {.sandbox = arguments.value("sandbox", ""), .path = arguments.value("path", "")};
}

} // namespace

std::vector<mcp::Tool> SandboxTools::tools()
{
    const auto of = [this](auto method) { return std::bind_front(method, this); };
    const std::string path =
        R"(, "path": {"type": "string", "description": "Absolute, or relative to the project"})";
    return {
        {.name = "create_sandbox",
         .description = "Start an isolated sandbox with a private copy of the project. Returns its name.",
         .call = of(&SandboxTools::create)},
        {.name = "list_sandboxes",
         .description = "The names of the sandboxes that you have open.",
         .readOnly = true,
         .call = of(&SandboxTools::list)},
        {.name = "run",
         .description =
             "Run a shell command in a sandbox. Returns JSON: exit_code, stdout, stderr, truncated, "
             "duration_ms, denials (what the policy refused), and error (null, or a type such as "
             "timeout or out-of-memory).",
         .inputSchema = schemaOf(R"(, "command": {"type": "string"},
             "input": {"type": "string", "description": "Standard input"},
             "timeout_seconds": {"type": "number", "description": "By default 120"})",
                                 R"(, "command")"),
         .call = of(&SandboxTools::run)},
        {.name = "write_file",
         .description = "Write a text file in a sandbox.",
         .inputSchema = schemaOf(path + R"(, "content": {"type": "string"})", R"(, "path", "content")"),
         .call = of(&SandboxTools::writeFile)},
        {.name = "read_file",
         .description = "Read up to 64 kB of a file in a sandbox. Returns JSON: content, size and end.",
         .inputSchema = schemaOf(path + R"(, "offset": {"type": "integer"})", R"(, "path")"),
         .readOnly = true,
         .call = of(&SandboxTools::readFile)},
        {.name = "close_sandbox",
         .description =
             "Stop a sandbox. If its copy of the project has changes, it is kept for the user to review.",
         .inputSchema = schemaOf("", ""),
         .call = of(&SandboxTools::close)},
    };
}

template <typename M>
mcp::Cancel SandboxTools::callDaemonFor(const mcp::Respond& respond, M params, auto onResult)
{
    const auto isOver = std::make_shared<bool>(false);
    const auto finish = [isOver, respond,
                         onResult = std::move(onResult)](const Result<typename M::Reply>& result) {
        if (!std::exchange(*isOver, true))
            respond(onResult(result));
    };
    const auto begun = [&]() -> Result<> {
        auto daemon = TRY(connectDaemon());
        if (api::Context* const context = contextIn(params))
            *context = TRY(ownContext());
        TRY(daemon.post(params, finish));
        m_calls.push_back({std::move(daemon), isOver, [finish](const Error& error) { finish(fail(error)); }});
        return {};
    }();
    if (!begun)
        finish(fail(begun.error()));
    return [isOver] { *isOver = true; };
}

template <typename M>
mcp::Cancel SandboxTools::callInSandbox(const std::string& sandbox, const mcp::Respond& respond,
                                        const M& params, auto describe)
{
    if (!m_own.contains(sandbox))
        return refuseTool(respond, "you have no such sandbox; make one with create_sandbox");
    return callDaemonFor(respond, params, [describe](const Result<typename M::Reply>& result) {
        return result ? describe(*result) : mcp::ToolResult{result.error().message(), true};
    });
}

std::vector<int> SandboxTools::sockets()
{
    m_calls.remove_if([](const Call& call) { return *call.isOver; });
    std::vector<int> all;
    for (const Call& call : m_calls)
        all.push_back(call.daemon.fd());
    return all;
}

void SandboxTools::onReadable(int socket)
{
    for (Call& call : m_calls)
        for (bool more = call.daemon.fd() == socket; more && !*call.isOver; more = call.daemon.hasMessage())
            if (const auto handled = call.daemon.dispatch(); !handled)
                call.onLost(handled.error());
}

void SandboxTools::closeAll()
{
    // A sandbox that is still starting has to be known before it can be stopped.
    for (auto left = sockets(); !left.empty(); left = sockets())
        onReadable(left.front());
    for (const auto& sandbox : std::exchange(m_own, {}))
        ignore(stopAndTidy(sandbox));
}

mcp::Cancel SandboxTools::create(const Json& /*arguments*/, const mcp::Respond& respond)
{
    if (m_own.size() + m_creating >= mostSandboxes)
        return refuseTool(respond,
                          "you have " + std::to_string(mostSandboxes) + " sandboxes open; close one first");
    const auto adopt = [this](const Result<api::Sandbox>& made) {
        --m_creating;
        return made ? mcp::ToolResult{*m_own.insert(made->name).first}
                    : mcp::ToolResult{made.error().message(), true};
    };
    ++m_creating;
    if (m_options.pool.empty())
        callDaemonFor(respond,
                      api::SandboxCreate{.name = "mcp-" + sys::randomHex(3),
                                         .options = {.blueprint = m_options.blueprint,
                                                     .allow = m_options.allow,
                                                     .ask = !m_options.noAsk},
                                         .idle = true,
                                         .freshHome = true},
                      [adopt](const Result<api::Started>& started) {
                          return adopt(started ? Result<api::Sandbox>(started->sandbox)
                                               : fail(started.error()));
                      });
    else
        callDaemonFor(respond, api::PoolTake{.pool = m_options.pool}, adopt);
    // It goes on if the agent cancels, and list_sandboxes then shows the result.
    return {};
}

mcp::Cancel SandboxTools::list(const Json& /*arguments*/, const mcp::Respond& respond)
{
    respond({text::encodeJson(m_own)});
    return {};
}

mcp::Cancel SandboxTools::run(const Json& arguments, const mcp::Respond& respond)
{
    const double seconds = std::clamp(arguments.value("timeout_seconds", usualToolSeconds), 0.001, 86400.0);
    const api::SandboxExec exec{
        .sandbox = arguments.value("sandbox", ""),
        .command = {"sh", "-c", arguments.value("command", "")},
        .input = arguments.value("input", ""),
        .outputLimit = mostToolOutput,
        .session = {.timeoutMs = static_cast<std::int64_t>(std::ceil(seconds * 1000))}};
    return callInSandbox(
        exec.sandbox, respond, api::CapturedExec::of(exec), [](const api::ExecResult& result) {
            return mcp::ToolResult{api::encodeText(result), result.outcome.error.has_value()};
        });
}

mcp::Cancel SandboxTools::writeFile(const Json& arguments, const mcp::Respond& respond)
{
    const api::FileUpload upload{.file = fileNamedIn(arguments), .data = {arguments.value("content", "")}};
    return callInSandbox(upload.file.sandbox, respond, upload, [](const api::FileUpload::Reply& written) {
        return mcp::ToolResult{api::encodeText(written)};
    });
}

mcp::Cancel SandboxTools::readFile(const Json& arguments, const mcp::Respond& respond)
{
    const api::FileDownload download{.file = fileNamedIn(arguments),
                                     .offset = arguments.value("offset", std::int64_t{0}),
                                     .length = mostToolOutput};
    return callInSandbox(download.file.sandbox, respond, download, [](const api::FileDownload::Reply& piece) {
        return mcp::ToolResult{
            text::encodeJson({{"content", piece.data.data}, {"size", piece.size}, {"end", piece.end}})};
    });
}

mcp::Cancel SandboxTools::close(const Json& arguments, const mcp::Respond& respond)
{
    const std::string sandbox = arguments["sandbox"];
    if (m_own.erase(sandbox) == 0)
        return refuseTool(respond, "you have no such sandbox");
    const auto kept = stopAndTidy(sandbox);
    if (!kept)
        return refuseTool(respond, kept.error().message());
    respond({*kept ? "It has changes, which the user can review with `paddock diff " + sandbox + "`."
                   : "It had no changes, and is gone."});
    return {};
}

} // namespace paddock::cli
