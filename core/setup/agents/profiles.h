#pragma once

#include "core/base/sys/result.h"

#include <map>
#include <vector>

/// The agents that Paddock knows by name: those of resources/agents/, and the user's own.
/// docs/reference/agent-profiles.md describes the files.
namespace paddock::agents {

using Words = std::vector<std::string>;

/// The id of the profile that is no agent, but the user's shell.
constexpr std::string_view shellId = "shell";

/// An API key that the agent gets as a secret, if the user has one.
struct Key {
    std::string env;
    Words hosts;
    /// If not empty, a shell command prints the key, and there is no such key without one. In a profile it is
    /// a pattern for OwnSetup.
    std::string command;
};

/// What follows the command in each way of running it. An empty one means that the agent cannot do that.
struct Ways {
    Words start;
    Words resume;
    Words task;
    Words resumeTask;
    Words prompt;     ///< Follows the whole of `start`. Without it a prompt is typed.
    Words nextPrompt; ///< The same after `resume`.
    Words history;    ///< The files of its home that hold conversations, which a rewind takes back.
};

/// One contribution to a JSON or TOML file in the sandbox's home. Several may name the same file.
struct SettingsFile {
    std::string path;
    Words from; ///< The user's own file is the first of these that exists.
    Words keep; ///< Patterns for its keys, with "/" between levels. Empty keeps all.
    Words drop;
    std::string defaults; ///< In the file's format. The user's values win over these,
    std::string set;      ///< and these over all others.
    std::string key;      ///< If not empty, it applies only while the sandbox has this key.
    std::string unless;   ///< If not empty, `defaults` do not apply when the user's file has this key.
    std::string provider; ///< If not empty, it applies only while that provider has an address.
    Words files;          ///< Patterns for settings that name a file, which is then carried too,
    Words commands;       ///< and for those that hold a shell command, whose program is.
};

/// One of the user's own files, or arguments, that may say where the agent sends its prompts.
struct Source {
    Words from;            ///< The first of these that exists.
    Words assignments;     ///< Options that set something, as in "-c name=value".
    std::string variables; ///< The table in which it sets variables, or empty.
    bool yields = false;   ///< A variable that is set already keeps its value.
    Words when;            ///< If not empty, one of these conditions must hold.
};

/// Settings in the project that would lead the agent to another server, and that Paddock cannot overrule.
struct ProjectRule {
    Words names;  ///< From the working folder or one above it. A folder ends in "/".
    Words when;   ///< If not empty, one of these conditions must hold.
    Words refuse; ///< Patterns for the settings, with "/" between levels.
    Words allow;  ///< "setting=value" for what changes nothing.

    bool operator==(const ProjectRule&) const = default;
};

/// A way in which the agent can be made to use another server than its maker's. Its texts are patterns for
/// OwnSetup.
struct Provider {
    std::string name;
    std::string each; ///< If not empty, it stands for one provider for each name there.
    Words when;
    Words unless;
    Words address;
    Words hosts;    ///< Further ones, which get its keys too.
    Words replaces; ///< The maker's hosts. If empty, those of its keys.
    Words keys;
    Words keySettings; ///< The first that is set takes the place of `keys`.
    Words headers;
    Words pass;
    std::map<std::string, std::string> env;
    std::string refuse; ///< Why it cannot be followed if it has no address,
    Words byHand;       ///< unless the policy hands in one of these variables.
};

/// Files and folders of the user's that are copied from the first of `from` that exists into `folder`.
struct Carried {
    std::string folder;
    Words from;
    Words names;
};

/// Where a hook's JSON has each fact. A field is a path with "/" between levels, and the first one wins.
struct ReportFields {
    Words conversation;
    Words tool;
    Words detail;
    Words prompt;
    Words reply;
    Words question;
    Words tokens;
    Words housekeeping; ///< No fields, but patterns for the command lines that the agent runs for itself.
};

/// How the agent behaves in its terminal.
struct Manners {
    Words ready;              ///< How its input looks while it is empty; see terminal::matchesRows().
    bool shortPastes = false; ///< It would take a long paste for a quotation, and not for the user's words.
    bool silentTask = false;  ///< It does not show its tool calls during a task.
};

/// For a blueprint's set-up: shell lines that install the agent, and the network presets that they need.
struct Install {
    Words steps;
    Words presets;
};

struct Profile {
    std::string id;
    std::string name;
    std::string file;  ///< The user's file, or empty if Paddock ships it.
    std::string tried; ///< The version that Paddock's tests run, or empty.
    Words command;     ///< Empty for the shell.
    Words flags;
    std::map<std::string, Words> yields; ///< A flag is left out if the user gives one of its words.
    Words subcommands;
    Ways ways;
    Words hosts;      ///< What it cannot work without.
    Words quietHosts; ///< Denied without asking.
    Words presets;
    std::map<std::string, std::string> env;
    std::vector<Key> keys;
    Words pass;                                   ///< Patterns for the user's variables that it gets.
    std::map<std::string, std::string> variables; ///< Patterns for the values of those that are not passed.
    std::map<std::string, std::string> withheld;  ///< Why, for variables that the user may expect it to get.
    std::vector<Source> sources;                  ///< A later one wins.
    std::vector<Provider> providers;
    std::vector<ProjectRule> projectRules;
    Words caFiles; ///< Where it finds a gateway's authority.
    Words logins;  ///< Never copied from the machine, and passed on between sandboxes. A folder ends in "/".
    /// For a file that holds more than a login: patterns for the keys that are the login.
    std::map<std::string, Words> loginKeys;
    std::vector<SettingsFile> settings;
    std::vector<Carried> carried;
    std::map<std::string, std::string> files; ///< Paddock's own, by their paths in the home.
    ReportFields reports;
    Manners terminal;
    Install install;
};

/// The ids of all profiles, sorted, with the shell last. `configFolder` is Places::config.
Words profileIds(const std::string& configFolder);
/// Code::Invalid if there is no such profile, naming the known ones, or if its file has a fault.
Result<Profile> findProfile(const std::string& configFolder, const std::string& id);

} // namespace paddock::agents
