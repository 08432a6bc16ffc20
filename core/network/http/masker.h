#pragma once

#include "core/network/http/secret.h"

namespace paddock::http {

/// Overwrites secrets in a stream of bytes, without changing its length. It knows each value as it is, in
/// base64 at any offset, percent-encoded, and with JSON's escapes.
class Masker {
public:
    Masker() = default;
    explicit Masker(const std::vector<const Secret*>& secrets);

    /// Holds back only an end that could be the start of a secret, so events still arrive one by one.
    /// `last` lets that go too.
    std::string feed(std::string piece, bool last);
    /// A text that is no part of the stream.
    std::string whole(std::string text) const;

    bool isEmpty() const { return m_forms.empty(); }
    std::size_t held() const { return m_held.size(); }

private:
    struct Form {
        std::string bytes;
        std::string cover;
    };

    void add(std::string bytes, std::string cover);
    void overwrite(std::string_view original, std::string& masked) const;

    std::vector<Form> m_forms; ///< Shortest first.
    /// What is held back, as it came and as it will go. They differ where one secret overlaps the next.
    std::string m_held;
    std::string m_heldMasked;
};

/// Masks what a WebSocket server sends. Each message is a stream of its own, whatever its fragments.
class FrameMasker {
public:
    explicit FrameMasker(Masker masker) : m_masker(std::move(masker)) {}

    /// Takes what it has used off the front of `input`. A compressed frame is Code::Protocol.
    Result<std::string> feed(std::string& input);

private:
    Result<bool> beginFrame(std::string_view& input, std::string& output);
    void appendHeader(std::string& output, bool final, std::uint64_t length);

    Masker m_masker;
    bool m_inFrame = false;
    bool m_final = false;
    std::uint64_t m_left = 0;
    unsigned m_opcode = 0; ///< The message's, until a frame has carried it.
};

} // namespace paddock::http
