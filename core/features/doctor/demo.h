#pragma once

#include "core/base/sys/result.h"

#include <QObject>
#include <vector>

class QTcpServer;

/// The props of `paddock demo`. The sandbox that it runs in is an ordinary one.
namespace paddock::demo {

constexpr const char* host = "docs.demo.test";

struct Sample {
    std::string folder; ///< Holds the project and, beside it, the private file.
    std::string project;
    std::vector<std::string> command;
};

/// Makes the sample in a new folder under `parent`. A failure leaves nothing behind.
Result<Sample> makeSample(const std::string& parent);

/// Answers every HTTP request with the sample style guide.
class Server : public QObject {
public:
    /// Its port on loopback. The first call starts it.
    Result<std::uint16_t> port();

private:
    QTcpServer* m_listener = nullptr;
};

} // namespace paddock::demo
