#pragma once

#include "core/api/server/peer.h"

#include <QPointer>
#include <map>

namespace paddock::features {

/// What one feature keeps for each client, under keys of its own choosing. Each `T` is a child of its peer.
template <typename T>
class PerPeer {
public:
    /// Null if there is none.
    T* find(const rpc::Peer& peer, const std::string& key = {}) const
    {
        const auto found = m_items.find({&peer, key});
        return found == m_items.end() ? nullptr : found->second.data();
    }

    /// Deletes the one that had this key.
    T* replace(const rpc::Peer& peer, T* item, const std::string& key = {})
    {
        delete find(peer, key);
        std::erase_if(m_items, [](const auto& entry) { return entry.second.isNull(); });
        return m_items[{&peer, key}] = item;
    }

    void forEach(auto visit) const
    {
        for (const auto& [key, item] : m_items)
            if (item)
                visit(*item);
    }

private:
    std::map<std::pair<const rpc::Peer*, std::string>, QPointer<T>> m_items;
};

} // namespace paddock::features
