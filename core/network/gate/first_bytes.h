#pragma once

#include <string>
#include <string_view>

namespace paddock::gate {

/// The host that a client names in its first bytes: as TLS's SNI, or as the Host of a plain HTTP request.
struct FirstBytes {
    enum class Kind { Incomplete, Other, Tls, Http, Malformed };

    Kind kind = Kind::Other;
    std::string name; ///< Without a port. Empty if it names none.
};

/// `bytes` is all that the client has sent so far. HTTP is looked for only if `mayBeHttp`.
FirstBytes readFirstBytes(std::string_view bytes, bool mayBeHttp = true);

/// What a client speaks, by its first bytes.
enum class Protocol {
    Unknown, ///< As yet.
    Web,     ///< TLS, or anything that some server might take for an HTTP request.
    Other,
};
Protocol protocolOf(std::string_view bytes);

} // namespace paddock::gate
