#include "core/supervisor/protocol/values.h"

namespace paddock::runner {

std::string encode(const Order& order)
{
    return codec::encode(order);
}

Result<Order> decodeOrder(std::string_view bytes)
{
    return codec::decode<Order>(bytes);
}

std::string encode(const Message& message)
{
    return codec::encode(message);
}

Result<Message> decodeMessage(std::string_view bytes)
{
    return codec::decode<Message>(bytes, codec::Nul::Allowed, mostItems);
}

} // namespace paddock::runner
