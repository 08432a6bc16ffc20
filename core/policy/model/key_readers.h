#pragma once

#include "core/policy/model/input.h"
#include "core/policy/model/settings.h"

/// One reader for each key. It checks a value, says in words what it grants, and knows its place in a
/// Policy. An error is the cause alone: the caller adds the file, line and key.
namespace paddock::policy {

Result<Meaning> readWorkspace(const Input& input);
Result<Meaning> readHide(const Input& input);
Result<Meaning> readReveal(const Input& input);
Result<Meaning> readReadOnly(const Input& input);
Result<Meaning> readMount(const Input& input);
Result<Meaning> readVolume(const Input& input);
/// "NAME:TARGET", as `--volume` takes it.
Result<Meaning> readVolumeOption(const std::string& option);
Result<Meaning> readDevice(const Input& input);

Result<Meaning> readNetworkDefault(const Input& input);
Result<Meaning> readAllow(const Input& input);
Result<Meaning> readAllowPrivate(const Input& input);
Result<Meaning> readDeny(const Input& input);
Result<Meaning> readHttpRule(const Input& input);
Result<Meaning> readDenyQuietly(const Input& input);
Result<Meaning> readPreset(const Input& input);
Result<Meaning> readHostPort(const Input& input);
Result<Meaning> readCaFile(const Input& input);
Result<Meaning> readProxy(const Input& input);
Result<Meaning> readNoProxy(const Input& input);
/// From resources/presets/.
std::vector<std::string_view> presetChoices();

Result<Meaning> readAgent(const Input& input);
Result<Meaning> readPass(const Input& input);
Result<Meaning> readSet(const Input& input);
Result<Meaning> readFromFile(const Input& input);
Result<Meaning> readSecret(const Input& input);
Result<Meaning> readMemory(const Input& input);
Result<Meaning> readCpus(const Input& input);
Result<Meaning> readProcesses(const Input& input);
Result<Meaning> readDisk(const Input& input);
Result<Meaning> readTime(const Input& input);
Result<Meaning> readTokens(const Input& input);
Result<Meaning> readNestedNamespaces(const Input& input);
Result<Meaning> readContainers(const Input& input);
Result<Meaning> readRenameFix(const Input& input);

/// Refuses a field that no element of the list of tables `key`, such as "files.mounts", may have.
Result<> checkPartName(std::string_view key, const Input& field);

/// Text from a file, in quotes that it cannot close, so that it cannot pass for part of our sentence.
std::string inQuotes(std::string_view text);

inline std::unexpected<Error> refuse(std::string cause)
{
    return fail(Error::Code::Invalid, std::move(cause));
}

/// Meaning::apply for a key with one value.
template <typename Group, typename Member, typename T>
auto assigning(Group Policy::* group, Member Group::* member, const T& value)
{
    return [=](Policy& policy, const Origin& origin) { policy.*group.*member = Setting<T>{value, origin}; };
}

/// Meaning::apply for an element of a list.
template <typename Group, typename T>
auto appending(Group Policy::* group, SettingList<T> Group::* member, const T& value)
{
    return [=](Policy& policy, const Origin& origin) { (policy.*group.*member).push_back({value, origin}); };
}

} // namespace paddock::policy
