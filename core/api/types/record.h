#pragma once

#include "core/api/types/event.h"

/// Reading, following, searching, checking and exporting a sandbox's record.
namespace paddock::api {

constexpr Range seqRange{0, 0x1p53};
constexpr const char* recordedSandboxHelp = "The name of a sandbox, or of a removed one whose record is kept";

struct EventsList {
    static constexpr Method method{"events.list", "Read a page of a sandbox's record"};
    static constexpr std::int64_t mostEvents = 1000;
    std::string sandbox;
    std::int64_t after = 0;
    std::int64_t limit = mostEvents;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("after", after, seqRange, "Only events with a greater `seq`");
        visit("limit", limit, Range{1, mostEvents}, "The most events to return");
    }

    struct Reply {
        std::vector<Event> events;
        std::int64_t last = 0;

        void fields(auto& visit)
        {
            visit("events", events, "Oldest first");
            visit("last", last, "The newest `seq` on record");
        }
    };
};

struct EventsSubscribe {
    static constexpr Method method{
        "events.subscribe", "Follow a sandbox's record",
        "All events from the starting point on arrive as `events.batch`. A slow client misses none."};
    std::string sandbox;
    std::int64_t after = 0;
    std::optional<std::int64_t> tail;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("after", after, seqRange, "Start after this `seq`");
        visit("tail", tail, seqRange, "Start at most this many events before the end");
    }

    struct Reply {
        std::int64_t after = 0;

        void fields(auto& visit) { visit("after", after, "The `seq` that the first event will follow"); }
    };
};

struct EventsBatch {
    static constexpr Topic topic{"events.batch", "The next events of a record, after `events.subscribe`"};
    std::string sandbox;
    std::vector<Event> events;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "The sandbox's name");
        visit("events", events, "Oldest first");
    }
};

struct EventsUnsubscribe {
    static constexpr Method method{"events.unsubscribe", "Stop following a sandbox's record"};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "As it was given to `events.subscribe`"); }
    using Reply = Empty;
};

struct EventsWait {
    static constexpr Method method{"events.wait", "Wait for a later event",
                                   "It answers as soon as the record is past `after`, or after 30 seconds."};
    std::string sandbox;
    std::int64_t after = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("after", after, seqRange, "The last `seq` that the caller knows");
    }

    struct Reply {
        std::int64_t last = 0;

        void fields(auto& visit) { visit("last", last, "The newest `seq` on record"); }
    };
};

struct FoundEvent {
    Event event;
    std::string summary;

    void fields(auto& visit)
    {
        visit("event", event, "An `output` event that `text` found also has an `excerpt`");
        visit("summary", summary, "The event as one line that is safe to show");
    }
};

struct AuditSearch {
    static constexpr Method method{
        "audit.search", "Search a sandbox's record",
        "A search answers after a tenth of a second with what it has, which may be nothing. Pass `next` as "
        "`cursor` until it is null."};
    std::string sandbox;
    std::string text;
    std::vector<std::string> kinds; ///< Names, since a record may hold kinds of a later release.
    bool denied = false;
    std::int64_t after = 0;
    bool newestFirst = false;
    std::optional<std::int64_t> cursor;
    int limit = 200;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("text", text,
              "Words that must all be in the event or its terminal output. At most 1,000 bytes");
        visit("kinds", kinds, "Only events of these kinds, of which there may be 100");
        visit("denied", denied, "Only events whose `verdict` is `deny`");
        visit("after", after, seqRange, "Only events with a greater `seq`");
        visit("newest_first", newestFirst, "Search from the end of the record");
        visit("cursor", cursor, seqRange, "The `next` of the page before");
        visit("limit", limit, Range{1, 1000}, "The most events to return");
    }

    struct Reply {
        std::vector<FoundEvent> found;
        std::optional<std::int64_t> next;
        std::int64_t last = 0;

        void fields(auto& visit)
        {
            visit("found", found, "The events that match");
            visit("next", next, "The `cursor` to go on with, or null at the end");
            visit("last", last, "The newest `seq` on record");
        }
    };
};

enum class ChainFaultType { Changed, Removed, Added, CutOff, Head };
constexpr auto namesOf(ChainFaultType)
{
    return std::array{"changed", "removed", "added", "cut-off", "head"};
}

struct ChainFault {
    std::int64_t seq = 0;
    ChainFaultType type = ChainFaultType::Changed;
    std::string message;

    void fields(auto& visit)
    {
        visit("seq", seq, "The first event that is wrong or missing");
        visit("type", type, "What was done to the record. `head` means that no event has the given hash");
        visit("message", message, "The same in words");
    }
};

struct AuditVerify {
    static constexpr Method method{"audit.verify", "Check the hash chain of a sandbox's record"};
    std::string sandbox;
    std::string head;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("head", head, "A hash that the chain must hold, such as the `head` of an earlier check");
    }

    struct Reply {
        bool ok = false;
        std::int64_t events = 0;
        std::optional<std::string> head;
        std::optional<ChainFault> fault;

        void fields(auto& visit)
        {
            visit("ok", ok, "Whether the record is intact");
            visit("events", events, "How many events are intact, from the first");
            visit("head", head, "The hash of the last event. Null if there is a fault");
            visit("fault", fault, "Null if the record is intact");
        }
    };
};

enum class RecordFormat { Jsonl, Asciicast, Html };
constexpr auto namesOf(RecordFormat)
{
    return std::array{"jsonl", "asciicast", "html"};
}

struct AuditExport {
    static constexpr Method method{"audit.export", "Read a sandbox's record as a file, piece by piece",
                                   "Pass `next` as `after`, with the same `session`, until it is null."};
    std::string sandbox;
    RecordFormat format = RecordFormat::Jsonl;
    std::string session;
    std::int64_t after = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, recordedSandboxHelp);
        visit("format", format, required, "The events, one terminal's recording, or a report");
        visit("session", session, "For `asciicast`, the terminal. By default it is the last main command's");
        visit("after", after, seqRange, "The `next` of the piece before");
    }

    struct Reply {
        Bytes data;
        std::optional<std::int64_t> next;
        std::string session;

        void fields(auto& visit)
        {
            visit("data", data, "A piece of the file");
            visit("next", next, "The `after` of the next piece, or null at the end");
            visit("session", session, nullIfEmpty, "For `asciicast`, the terminal that was chosen");
        }
    };
};

} // namespace paddock::api
