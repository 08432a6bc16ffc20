#pragma once

#include "core/api/server/catalogue.h"
#include "core/base/sys/process.h"
#include "core/base/text/json.h"
#include "core/base/text/masks.h"
#include "core/record/database/writer.h"

namespace paddock::supervisor {

/// Writes one sandbox's events, with the values of its callers' secrets masked. Thread-safe.
class Recorder {
public:
    Recorder(database::Writer& writer, std::string sandbox) : m_writer(writer), m_sandbox(std::move(sandbox))
    {}

    /// From now on masks the values of those variables whose names suggest a secret. They stay in memory.
    void learnSecrets(const sys::Environment& environment);
    /// The same for one value, whatever its name.
    void learnSecret(const std::string& name, const std::string& value);
    void learnMasks(text::Masks masks);
    text::Masks masks() const;
    /// Each secret becomes "[secret:NAME]".
    std::string mask(std::string text) const;
    std::vector<std::string> mask(std::vector<std::string> texts) const;
    /// Command lines, as they are shown to the user.
    std::vector<std::string> showCommands(const std::vector<std::vector<std::string>>& commands) const;
    /// How much of a stream's start can be masked now. The rest may begin a secret, and has to wait for more.
    std::size_t settledLength(std::string_view stream) const;
    /// Puts the values back from a caller's environment, or names the variable that it lacks.
    static Result<std::vector<std::string>> unmask(std::vector<std::string> texts,
                                                   const sys::Environment& environment);

    /// Takes a struct of api/types/events.h.
    template <typename T>
    void record(const T& event, database::Source source = {})
    {
        append(rpc::listed<T>, &event, Masking::On, std::move(source));
    }
    /// For an event with no text from outside, whose digits a mask would spoil if a secret were among them.
    template <typename T>
    void recordUnmasked(const T& event, database::Source source)
    {
        append(rpc::listed<T>, &event, Masking::Off, std::move(source));
    }
    /// For Services::commitSynced(), which records it together with a change.
    template <typename T>
    database::Event prepare(const T& event) const
    {
        return encode(rpc::listed<T>, &event, Masking::On);
    }

private:
    enum class Masking { On, Off };
    void append(const rpc::Entry& kind, const void* event, Masking masking, database::Source source);
    database::Event encode(const rpc::Entry& kind, const void* event, Masking masking) const;
    void maskStrings(Json& value) const;

    database::Writer& m_writer;
    std::string m_sandbox;
    mutable std::mutex m_mutex;
    text::Masks m_masks;
};

} // namespace paddock::supervisor
