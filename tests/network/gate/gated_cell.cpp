#include "tests/network/gate/gated_cell.h"

#include "core/isolation/helper/network.h"

#include <poll.h>

namespace paddock::test {

gate::Rules rulesFrom(const RuleTexts& texts)
{
    const auto parse = [](const std::vector<std::string>& list) {
        std::vector<policy::HostRule> rules;
        rules.reserve(list.size());
        for (const auto& text : list)
            rules.push_back(must(policy::parseHostRule(text, "test")));
        return rules;
    };
    return std::make_shared<const policy::NetworkRules>(policy::NetworkRules{
        texts.byDefault, parse(texts.allow), parse(texts.allowPrivate), parse(texts.deny)});
}

GatedCell::GatedCell(const RuleTexts& rules, gate::Options options, gate::Gate shared)
{
    gate = must(
        shared.open(takeDescriptors(), rulesFrom(rules),
                    {.connect =
                         [this](gate::ConnectEvent event) {
                             connects.put(std::move(event));
                             if (onConnect)
                                 onConnect();
                         },
                     .disconnect = [this](gate::DisconnectEvent event) { disconnects.put(std::move(event)); },
                     .released = [this](gate::Hold hold) { releases.put(hold); },
                     .notice = [this](std::string sentence) { notices.put(std::move(sentence)); }},
                    std::move(options)));
}

std::string GatedCell::addressOf(const std::string& name)
{
    auto& address = m_addresses[name];
    if (address.empty()) {
        const auto output = run("getent ahostsv4 " + name);
        address = output.substr(0, output.find(' '));
    }
    return address;
}

sys::UniqueFd GatedCell::dial(const std::string& host, std::uint16_t port, bool owner)
{
    auto client = socket(host.contains(':') ? AF_INET6 : AF_INET, SOCK_STREAM, owner);
    // A blocking connect() could be overtaken by a quick denial, and would then swallow the reset.
    must(sys::setNonBlocking(client.get()));
    const int error = connectTo(client.get(), policy::Address::parse(host) ? host : addressOf(host), port);
    if (error != EINPROGRESS || !sys::waitFor(client.get(), POLLOUT, 30000))
        throw std::runtime_error(Error::system(error, "dialling", host).message());
    return client;
}

void GatedCell::settle()
{
    // The resolver shares the gate's thread. Each answer takes at least one turn of its loop.
    const auto asker = socket(AF_INET, SOCK_DGRAM);
    connectTo(asker.get(), wire::resolverAddress, 53);
    for (int turn = 0; turn < 3; ++turn) {
        sendAll(asker.get(), std::string(12, '\0'));
        receive(asker.get(), 12);
    }
}

bool talk(const sys::UniqueFd& client, const sys::UniqueFd& server)
{
    sendAll(client.get(), "ping");
    sendAll(server.get(), "pong");
    return receive(server.get(), 4) == "ping" && receive(client.get(), 4) == "pong";
}

} // namespace paddock::test
